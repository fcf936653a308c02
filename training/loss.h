#pragma once

#include "training/modules/model.h"
#include "training/training_data.h"

namespace espalier {

/// The loss that `model` is trained on, summed over `examples`: a tagger's own, or else that of the
/// gold walks.
torch::Tensor summed_loss(const Model& model, std::span<const Example* const> examples,
                          const Grammar& grammar, const WordDropout& dropout);

/// Lets a tagger study the labels of `data`.
void study(Model& model, const TrainingData& data);

}  // namespace espalier
