#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "espalier/error.h"

namespace espalier {

/// How a plugin did on one clause of its contract.
struct Finding {
  std::string preset;
  std::string clause;
  /// Empty if it keeps the clause.
  std::string fault;
};

/// Tries the library's encoder, in each of its presets, on a small ontology of its own. Clauses
/// that depend on a broken one are left out. Throws PluginError if the library does not load.
std::vector<Finding> check_plugin(const std::filesystem::path& library);

}  // namespace espalier
