#include "decoder/first_choices.h"

#include <algorithm>

namespace espalier {
namespace {

/// Adds the actions that can follow `cue` in a walk's shape.
void add_shapely(const Cue& cue, const Automaton& automaton, std::vector<Action>& actions) {
  const ActionSpace& space = automaton.grammar.actions;
  const auto add = [&](int first, int past, int stride) {
    for (int action = first; action < past; action += stride) {
      actions.push_back(Action{action});
    }
  };
  const int past_copies = number(space.start(automaton.spans.tokens));
  if (space.kind(cue.previous) == ActionKind::slot) {
    add(1, space.first_intent, 1);
    add(space.first_copy, past_copies, 2);
  } else if (space.kind(cue.previous) == ActionKind::start) {
    add(number(space.end(cue.cursor)), past_copies, 2);
  } else {
    actions.push_back(Action::stop);
    add(space.first_intent, cue.intent == Action::stop ? space.first_slot : space.first_copy, 1);
  }
}

Cue after(Cue cue, Action action, const ActionSpace& space) {
  const ActionKind kind = space.kind(action);
  cue.previous = action;
  cue.intent = kind == ActionKind::intent ? action : cue.intent;
  if (kind != ActionKind::start) {
    cue.slot = kind == ActionKind::slot ? action : Action::stop;
  }
  cue.cursor = space.gate(action) == Gate::copy ? space.token(action) : cue.cursor;
  return cue;
}

}  // namespace

std::vector<Walk> first_choices(std::span<const Masks> utterances, Scorer& scorer, int max_steps) {
  std::vector<Walk> walks(utterances.size());
  std::vector<Query> queries;
  while (queries.size() < utterances.size()) {
    queries.push_back({static_cast<int>(queries.size())});
  }
  for (int asked = 0; !queries.empty();) {
    std::vector<Action> offered;
    for (Query& query : queries) {
      query.legal.first = static_cast<int>(offered.size());
      add_shapely(query.cue, utterances[query.utterance].choice, offered);
      query.legal.past = static_cast<int>(offered.size());
    }
    std::vector<float> log_probs(offered.size());
    scorer.score(queries, offered, log_probs);

    std::vector<Query> next;
    for (const auto& [utterance, parent, cue, legal] : queries) {
      const ActionSpace& space = utterances[utterance].choice.grammar.actions;
      const auto best =
          std::max_element(log_probs.begin() + legal.first, log_probs.begin() + legal.past);
      const Action action = offered[best - log_probs.begin()];
      Walk& walk = walks[utterance];
      walk.actions.push_back(action);
      if (space.kind(action) == ActionKind::intent) {
        walk.intent_probabilities.push_back(1);
      }
      walk.truncated =
          action != Action::stop && (std::ssize(walk.actions) == max_steps ||
                                     walk.intent_probabilities.size() > Limits::intents_per_frame);
      if (action != Action::stop && !walk.truncated) {
        next.push_back({utterance, asked, after(cue, action, space)});
      }
      ++asked;
    }
    queries = std::move(next);
  }
  return walks;
}

}  // namespace espalier
