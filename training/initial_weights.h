#pragma once

#include "tensor/model.h"

// Where training starts from, when that is not at random.
namespace espalier {

/// Gives `model` what `earlier` has learnt. Its rows for new words, items, labels and values stay
/// as they are. Throws PluginError if the encoder does not say what a grown weight's rows stand
/// for.
void inherit(const Model& earlier, const Model& model);

}  // namespace espalier
