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

/// One intent's part of a walk, without its children. Clauses stand in the order that they open, so
/// a child's parent is the last before it that is less deep.
struct Clause {
  IntentId intent = IntentId::none;
  std::vector<Filling> fillings = {};
  /// 0 for a request.
  int depth = 0;
  /// Of a child, the filling of its parent that holds it.
  Filling holder = {};

  bool operator==(const Clause&) const = default;

  /// Moves its spans on by so many tokens.
  void shift(int tokens) {
    for (Filling& filling : fillings) {
      if (!filling.implied) {
        filling.span = {filling.span.first + tokens, filling.span.last + tokens};
      }
    }
    if (depth > 0) {
      holder.span = {holder.span.first + tokens, holder.span.last + tokens};
    }
  }
};

/// The first of `clauses`, with all its descendants.
template <typename AnyClause>
std::span<AnyClause> first_tree(std::span<AnyClause> clauses) {
  std::size_t count = 1;
  while (count < clauses.size() && clauses[count].depth > clauses.front().depth) {
    ++count;
  }
  return clauses.first(count);
}

/// Of the first of `clauses`, the child that `filling` holds, with all that follow it. Empty if
/// there is none.
std::span<const Clause> held_by(const Filling& filling, std::span<const Clause> clauses);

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
