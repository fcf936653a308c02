#pragma once

#include <filesystem>

#include "pretrained/spec.h"

// A source is a folder that `transformers` saved, or a model file that has a pretrained part.
namespace espalier {

namespace pretrained {
class LanguageModelImpl;
}

/// Throws Error, naming the file.
pretrained::Spec read_pretrained_spec(const std::filesystem::path& source);

/// Fills `model`, which `spec` describes and which may have fewer layers than the source. Throws
/// Error, naming the file.
void load_pretrained(const std::filesystem::path& source, const pretrained::Spec& spec,
                     const pretrained::LanguageModelImpl& model);

}  // namespace espalier
