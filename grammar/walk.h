#pragma once

#include <span>
#include <vector>

#include "espalier/frame.h"
#include "grammar/grammar.h"

// Between frames and the walks that spell them. `spans` is `grammar.rules().match(utterance)`.
namespace espalier {

/// One slot's part of a walk. Its members are in the order that the automaton sorts by.
struct Filling {
  bool implied = false;
  TokenSpan span;
  SlotId slot = SlotId::none;
  ValueId value = ValueId::none;

  auto operator<=>(const Filling&) const = default;
};

/// One intent's part of a walk.
struct Clause {
  IntentId intent = IntentId::none;
  std::vector<Filling> fillings = {};

  /// Moves its spans on by so many tokens.
  void shift(int tokens) {
    for (Filling& filling : fillings) {
      if (!filling.implied) {
        filling.span = {filling.span.first + tokens, filling.span.last + tokens};
      }
    }
  }
};

/// `walk` must have a walk's shape, but need not be legal.
std::vector<Clause> clauses_of(std::span<const Action> walk, const ActionSpace& actions);

/// The walk of `clauses`, with each one's fillings sorted. It may not be legal.
std::vector<Action> linearize(std::vector<Clause> clauses, const ActionSpace& actions);

/// The frame that `walk` spells, which is valid if the walk is legal. Its times count from `now`.
Frame frame_of(std::span<const Action> walk, const Grammar& grammar, const Utterance& utterance,
               const SpanTable& spans, const Now& now = Now::from_clock());
Frame frame_of(std::span<const Clause> clauses, const Grammar& grammar, const Utterance& utterance,
               const SpanTable& spans, const Now& now);

/// The legal walk that spells `frame`, in which a slot without offsets is implied.
/// Throws InputError if there is none.
std::vector<Action> walk_of(const Frame& frame, const Grammar& grammar, const Utterance& utterance,
                            const SpanTable& spans);

}  // namespace espalier
