#pragma once

#include <memory>

#include "decoder/torch/network.h"

namespace espalier {

/// The reference back end. At each step it runs the training code over each hypothesis's whole
/// history, so it has no cache that could be wrong. Both arguments must outlive it.
std::unique_ptr<Scorer> make_tensor_scorer(const NetworkImpl& network, const EncodedBatch& encoded);

}  // namespace espalier
