#pragma once

#include <limits>
#include <span>

#include "grammar/automaton.h"

namespace espalier {

/// The logarithm of a probability of zero.
inline constexpr float impossible = -std::numeric_limits<float>::infinity();

/// The decoder tells distances apart up to this: between steps, and from the cursor to a token.
inline constexpr int max_distance = 16;

/// What the decoder is told at one step. `Action::stop` stands for "none".
struct StepInput {
  Action previous = Action::stop;
  Action intent = Action::stop;
  Action slot = Action::stop;
  std::int32_t cursor = -1;
};

/// The step's input in `state`, which `previous` led to.
ESPALIER_HOST_DEVICE inline StepInput step_input_of(const Automaton& automaton, const State& state,
                                                    Action previous) {
  const ActionSpace& actions = automaton.grammar.actions;
  return {previous, state.intent == IntentId::none ? Action::stop : actions.of(state.intent),
          state.field < 0 ? Action::stop : actions.of(automaton.open_field(state).slot),
          state.cursor};
}

/// One hypothesis, asking what its next action should be.
struct Query {
  int utterance = 0;
  /// The query that it continues, counting all that the scorer has had, or -1 at the first step.
  int parent = -1;
  StepInput step_input;
  /// Its legal actions, in increasing order.
  RowRange legal;
};

/// A model's view of one batch of utterances, as the search sees it.
class Scorer {
 public:
  virtual ~Scorer() = default;

  /// Writes the log-probability of each of `legal`, which have `clues`. Each call is one step
  /// further than the last, and an utterance's queries stand together.
  virtual void score(std::span<const Query> queries, std::span<const Action> legal,
                     std::span<const Clue> clues, std::span<float> log_probs) = 0;
};

}  // namespace espalier
