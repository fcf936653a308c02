#include <algorithm>

#include "decoder/search.h"

namespace espalier {
namespace {

/// Adds the actions that can follow `step_input` in a walk's shape, so many children deep.
void add_well_formed_actions(const StepInput& step_input, int depth, const Automaton& automaton,
                             std::vector<Action>& actions) {
  const ActionSpace& space = automaton.grammar.actions;
  const auto add = [&](int first, int past, int stride) {
    for (int action = first; action < past; action += stride) {
      actions.push_back(Action{action});
    }
  };
  const int past_copies = number(space.start(automaton.spans.tokens));
  const ActionKind previous = space.kind(step_input.previous);
  if (previous == ActionKind::slot) {
    add(1, space.past_values, 1);
    add(space.first_copy, past_copies, 2);
  } else if (previous == ActionKind::start) {
    add(number(space.end(step_input.cursor)), past_copies, 2);
  } else if (previous == ActionKind::open) {
    add(space.first_intent, space.first_slot, 1);
  } else {
    add(0, depth == 0 ? 1 : 0, 1);
    if (space.nests() && previous == ActionKind::end && depth + 1 < Limits::tree_depth) {
      actions.push_back(space.open());
    }
    if (depth > 0) {
      actions.push_back(space.close());
    }
    add(depth == 0 ? space.first_intent : space.first_slot,
        step_input.intent == Action::stop ? space.first_slot : space.first_copy, 1);
  }
}

/// The rules rule nothing out here, but what they match is still evidence.
Clue clue_for(Action action, const StepInput& step_input, const Automaton& automaton) {
  const ActionSpace& space = automaton.grammar.actions;
  const Field* field =
      step_input.slot == Action::stop
          ? nullptr
          : automaton.find_field(space.intent(step_input.intent), space.slot(step_input.slot));
  return field == nullptr ? Clue::none : automaton.clue(*field, step_input.cursor, action);
}

/// What the automaton would keep of a walk, for one that need not be legal.
class Shape {
 public:
  int depth() const { return static_cast<int>(parents_.size()); }
  int requests() const { return requests_; }

  StepInput after(StepInput step_input, Action action, const ActionSpace& space) {
    const ActionKind kind = space.kind(action);
    if (kind == ActionKind::open) {
      parents_.push_back({space.close(), step_input.intent, Action::stop, step_input.cursor});
      return {action, step_input.intent, slot_, start_ - 1};
    }
    if (kind == ActionKind::close) {
      step_input = parents_.back();
      parents_.pop_back();
      return step_input;
    }
    requests_ += kind == ActionKind::intent && parents_.empty() ? 1 : 0;
    slot_ = kind == ActionKind::slot ? action : slot_;
    start_ = kind == ActionKind::start ? space.token(action) : start_;
    return {action, kind == ActionKind::intent ? action : step_input.intent,
            kind == ActionKind::slot || kind == ActionKind::start ? slot_ : Action::stop,
            space.gate(action) == Gate::copy ? space.token(action) : step_input.cursor};
  }

 private:
  /// For each, the input of the step after its child.
  std::vector<StepInput> parents_;
  // Of the latest slot.
  Action slot_ = Action::stop;
  int start_ = 0;
  int requests_ = 0;
};

}  // namespace

std::vector<Walk> first_choices(std::span<const Masks> utterances, Scorer& scorer, int max_steps) {
  std::vector<Walk> walks(utterances.size());
  std::vector<Shape> shapes(utterances.size());
  std::vector<Query> queries;
  while (queries.size() < utterances.size()) {
    queries.push_back({static_cast<int>(queries.size())});
  }
  for (int asked = 0; !queries.empty();) {
    std::vector<Action> offered;
    std::vector<Clue> clues;
    for (Query& query : queries) {
      query.legal.first = static_cast<int>(offered.size());
      add_well_formed_actions(query.step_input, shapes[query.utterance].depth(),
                              utterances[query.utterance].choice, offered);
      query.legal.past = static_cast<int>(offered.size());
      for (const Action action : std::span(offered).subspan(query.legal.first)) {
        clues.push_back(clue_for(action, query.step_input, utterances[query.utterance].support));
      }
    }
    std::vector<float> log_probs(offered.size());
    scorer.score(queries, offered, clues, log_probs);

    std::vector<Query> next;
    for (const auto& [utterance, parent, step_input, legal] : queries) {
      const ActionSpace& space = utterances[utterance].choice.grammar.actions;
      const auto best =
          std::max_element(log_probs.begin() + legal.first, log_probs.begin() + legal.past);
      const Action action = offered[best - log_probs.begin()];
      Walk& walk = walks[utterance];
      walk.actions.push_back(action);
      if (space.kind(action) == ActionKind::intent) {
        walk.intent_probabilities.push_back(1);
      }
      const StepInput following = shapes[utterance].after(step_input, action, space);
      walk.malformed =
          action != Action::stop && (std::ssize(walk.actions) == max_steps ||
                                     shapes[utterance].requests() > Limits::intents_per_frame);
      if (action != Action::stop && !walk.malformed) {
        next.push_back({utterance, asked, following});
      }
      ++asked;
    }
    queries = std::move(next);
  }
  return walks;
}

}  // namespace espalier
