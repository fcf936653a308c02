#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "plugins/plugin.h"

namespace espalier {

/// How a plugin did on one clause of its contract.
struct Finding {
  std::string preset;
  std::string clause;
  /// Empty if it keeps the clause.
  std::string fault;
};

/// Gives all the options that a model of the plugin has under a preset.
using PresetOptions = Options (*)(const Plugin& plugin, const std::string& preset);

/// Tries the library's encoder, in each of its presets, on a small ontology of its own. Clauses
/// that depend on a broken one are left out. Throws PluginError if the library does not load.
std::vector<Finding> check_plugin(const std::filesystem::path& library, PresetOptions options_of);

}  // namespace espalier
