#pragma once

#include <filesystem>

#include "pretrained/spec.h"

namespace espalier::pretrained {

/// Reads `config.json` and the tokeniser's files in a folder that `transformers` saved.
/// Throws Error, naming the file, if one is missing, malformed or of a kind that cannot be run.
Spec read_spec(const std::filesystem::path& folder);

}  // namespace espalier::pretrained
