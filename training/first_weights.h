#pragma once

#include <filesystem>

#include "training/modules/model.h"

// Where training starts from, when that is not at random.
namespace espalier {

/// Gives `model` what `earlier` has learnt. Its rows for new words, items, labels and values stay
/// as they are. Throws PluginError if the encoder does not say what a grown weight's rows stand
/// for.
void inherit(const Model& earlier, const Model& model);

/// Fills `model` from the weights in a folder that `transformers` saved, and that gave `spec`.
/// Throws Error, naming the file.
void load_pretrained(const std::filesystem::path& folder, const pretrained::Spec& spec,
                     const pretrained::LanguageModelImpl& model);

}  // namespace espalier
