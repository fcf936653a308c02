#pragma once

#include "tensor/example.h"
#include "tensor/model.h"

namespace espalier {

/// The loss that `model` is trained on, summed over `examples`: a tagger's own, or else that of the
/// gold walks.
torch::Tensor summed_loss(const Model& model, std::span<const Example* const> examples,
                          const Grammar& grammar, const WordDropout& dropout);

/// Shows a tagger which labels occur together in `examples`.
void show_labels(Model& model, std::span<const Example* const> examples, const Grammar& grammar);

}  // namespace espalier
