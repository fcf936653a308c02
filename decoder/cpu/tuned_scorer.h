#pragma once

#include <memory>

#include "decoder/torch/network.h"

namespace espalier::cpu {

/// The tuned CPU back end, for a `network` that `layers::tune` has been through. Both arguments
/// must outlive it. It works in its thread's buffers, so a thread has one at a time.
std::unique_ptr<Scorer> make_tuned_scorer(const NetworkImpl& network, const Evidence& evidence);

}  // namespace espalier::cpu
