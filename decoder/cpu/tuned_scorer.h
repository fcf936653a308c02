#pragma once

#include <memory>

#include "decoder/cpu/native_decoder.h"
#include "decoder/scorer.h"

namespace espalier::cpu {

/// The tuned CPU back end. Both arguments must outlive it. It works in its thread's buffers, so a
/// thread has one at a time.
std::unique_ptr<Scorer> make_tuned_scorer(const DecoderWeights& weights, const DecoderInput& input);

}  // namespace espalier::cpu
