#include "engine/drafts/draft.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace espalier {
namespace {

/// That all of `tags` are right.
double probability_of(std::span<const DraftChoice> tags) {
  double all = 1;
  for (const DraftChoice& tag : tags) {
    all *= tag.probability;
  }
  return all;
}

/// Adds a clause to `draft`, and its probabilities. Returns false if its tags spell no spans.
bool add_clause(const DraftScores& scores, const DraftedIntents::Intent& intent,
                const Automaton& support, DraftedFrame& draft) {
  const DraftChoices choices(support, intent.id);
  const auto tags = std::span(scores.tags).subspan(intent.first_tag, choices.tokens());
  std::optional<std::vector<Filling>> fillings = spans_of(choices, tags);
  if (!fillings) {
    return false;
  }
  Walk& walk = draft.result.walks.front();
  for (const auto& [implied, span, slot, value] : *fillings) {
    // The tag after a span says that it ends there.
    const int past = std::min(span.last + 2, choices.tokens());
    walk.slot_probabilities.push_back(intent.probability *
                                      probability_of(tags.first(past).subspan(span.first)));
  }
  double of_slots = probability_of(tags);
  int at = intent.first_implied;
  choices.for_each_implied([&](SlotId slot, ValueId value) {
    const float log_odds = scores.implied[at++];
    const double of_choice = 1 / (1 + std::exp(-std::abs(log_odds)));
    of_slots *= of_choice;
    if (log_odds > 0) {
      fillings->push_back({true, {}, slot, value});
      walk.slot_probabilities.push_back(intent.probability * of_choice);
    }
  });
  walk.intent_probabilities.push_back(intent.probability * of_slots);
  walk.probability *= of_slots;
  draft.clauses.push_back({intent.id, std::move(*fillings)});
  return true;
}

/// Gives `draft` its walk. Returns whether that is legal.
bool spell(DraftedFrame& draft, const Automaton& choice, int max_steps) {
  const std::vector<Action>& walk = draft.result.walks.front().actions =
      linearize(draft.clauses, choice.grammar.actions);
  State state;
  return std::ranges::all_of(walk, [&](Action action) {
    const bool is_legal = choice.allows(state, action) && choice.fits(state, action, max_steps);
    state = is_legal ? choice.advance(state, action) : state;
    return is_legal;
  });
}

struct Nest {
  int depth = 0;
  Filling holder = {};
};
using Nests = std::array<Nest, most_drafted_intents>;

/// Adds each way to nest `clauses` from `next` on, given `nests` for those before.
void find_trees(std::span<const Clause> clauses, std::size_t next, Nests nests,
                const Automaton& automaton, std::vector<Nests>& trees) {
  if (next == clauses.size()) {
    trees.push_back(nests);
    return;
  }
  const Clause& clause = clauses[next];
  bool is_held = false;
  // The parent is the clause before, or an ancestor of it, and holds its children in order.
  for (auto at = static_cast<int>(next) - 1, below = -1; at >= 0; --at) {
    if (below >= 0 && nests[at].depth >= nests[below].depth) {
      continue;
    }
    for (const Filling& filling : clauses[at].fillings) {
      const auto is_within = [&](const Filling& part) {
        return part.implied ||
               (filling.span.first <= part.span.first && part.span.last <= filling.span.last);
      };
      if (!filling.implied && (below < 0 || nests[below].holder < filling) &&
          automaton.holds(*automaton.find_field(clauses[at].intent, filling.slot), clause.intent) &&
          std::ranges::all_of(clause.fillings, is_within)) {
        is_held = true;
        nests[next] = {nests[at].depth + 1, filling};
        find_trees(clauses, next + 1, nests, automaton, trees);
      }
    }
    below = at;
  }
  if (!is_held && automaton.grammar.intents[number(clause.intent)].allowed) {
    nests[next] = {};
    find_trees(clauses, next + 1, nests, automaton, trees);
  }
}

/// An intent is right only if its descendants are.
void charge_parents(DraftedFrame& draft) {
  std::vector<double>& of_intents = draft.result.walks.front().intent_probabilities;
  for (std::size_t at = 0; at < draft.clauses.size(); ++at) {
    const std::size_t size = first_tree(std::span(draft.clauses).subspan(at)).size();
    for (const double of_descendant : std::span(of_intents).subspan(at + 1, size - 1)) {
      of_intents[at] *= of_descendant;
    }
  }
}

}  // namespace

bool nest(std::span<Clause> clauses, const Automaton& automaton) {
  if (clauses.size() < 2 || !automaton.grammar.actions.nests()) {
    return true;
  }
  std::vector<Nests> trees;
  find_trees(clauses, 0, Nests(), automaton, trees);
  for (std::size_t at = 0; trees.size() == 1 && at < clauses.size(); ++at) {
    clauses[at].depth = trees.front()[at].depth;
    clauses[at].holder = trees.front()[at].holder;
  }
  return trees.size() == 1;
}

std::optional<std::vector<int>> tags_of(const DraftChoices& choices, const Clause& clause) {
  std::vector<int> tags(choices.tokens(), DraftChoices::outside);
  for (const auto& [implied, span, slot, value] : clause.fillings) {
    int begin = 1;
    while (choices.field_of(begin).slot != slot) {
      begin += 2;
    }
    for (int token = span.first; !implied && token <= span.last; ++token) {
      const int tag = token == span.first ? begin : begin + 1;
      if (token < 0 || token >= choices.tokens() || tags[token] != DraftChoices::outside ||
          choices.clue(token, tag) == DraftChoices::barred) {
        return std::nullopt;
      }
      tags[token] = tag;
    }
  }
  return tags;
}

std::optional<std::vector<Filling>> spans_of(const DraftChoices& choices,
                                             std::span<const DraftChoice> tags) {
  std::vector<Filling> spans;
  for (int token = 0, open = DraftChoices::outside; const auto [tag, probability] : tags) {
    if (DraftChoices::is_begin(tag)) {
      spans.push_back({false, {token, token}, choices.field_of(tag).slot});
      open = tag + 1;
    } else if (tag == DraftChoices::outside) {
      open = tag;
    } else if (tag == open) {
      spans.back().span.last = token;
    } else {
      return std::nullopt;
    }
    ++token;
  }
  return spans;
}

std::optional<DraftedFrame> read_draft(const DraftScores& scores, std::size_t request,
                                       const Masks& masks, double least, int max_steps) {
  const DraftedIntents& chosen = scores.requests[request];
  if (chosen.count == 0) {
    return std::nullopt;
  }
  DraftedFrame draft{{}, {.empty_probability = chosen.empty_probability, .drafted = Drafted::all}};
  const Walk& walk = draft.result.walks.emplace_back(Walk{.probability = chosen.probability});
  const auto holds = [&](const DraftedIntents::Intent& intent) {
    return add_clause(scores, intent, masks.support, draft) && walk.probability >= least;
  };
  if (!std::ranges::all_of(std::span(chosen.intents).first(chosen.count), holds) ||
      !nest(draft.clauses, masks.support) || !spell(draft, masks.choice, max_steps)) {
    return std::nullopt;
  }
  charge_parents(draft);
  return draft;
}

}  // namespace espalier
