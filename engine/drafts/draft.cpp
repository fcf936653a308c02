#include "engine/drafts/draft.h"

#include <algorithm>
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

}  // namespace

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
      !spell(draft, masks.choice, max_steps)) {
    return std::nullopt;
  }
  return draft;
}

}  // namespace espalier
