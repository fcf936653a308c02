#pragma once

#include <span>
#include <vector>

#include "espalier/frame.h"
#include "grammar/grammar.h"

// Between frames and the walks that spell them. `spans` is `grammar.rules().match(utterance)`.
namespace espalier {

/// The frame that a legal walk spells.
Frame frame_of(std::span<const Action> walk, const Grammar& grammar, const Utterance& utterance,
               const SpanTable& spans);

/// The walk that spells `frame`, in which a slot without offsets is implied.
/// Throws InputError if there is none.
std::vector<Action> walk_of(const Frame& frame, const Grammar& grammar, const Utterance& utterance,
                            const SpanTable& spans);

}  // namespace espalier
