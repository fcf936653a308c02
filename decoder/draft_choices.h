#pragma once

#include "grammar/automaton.h"

// A draft is up to three intents, each with a BIO tag for every token and a yes or no for every
// value that it could imply. Training, the CPU and the GPU share this layout, and stored models
// depend on it.
namespace espalier {

/// A request with more intents is always searched.
inline constexpr int most_drafted_intents = 3;

/// The rows of the drafter's tables.
struct DraftLayout {
  ActionSpace actions;

  /// The row for no intent. As the first choice, it means that only the search can tell.
  static constexpr int no_intent = 0;
  int intent_rows() const { return 1 + actions.first_slot - actions.first_intent; }
  ESPALIER_HOST_DEVICE static int row_of(IntentId intent) { return 1 + number(intent); }

  /// The tags are O, and then B and I for each slot.
  int tag_rows() const { return 1 + (2 * slots()); }

  /// An implied value's logit is the sum of its slot's and its own.
  int implied_rows() const { return slots() + actions.past_values; }
  ESPALIER_HOST_DEVICE static int row_of(SlotId slot) { return number(slot); }
  ESPALIER_HOST_DEVICE int row_of(ValueId value) const { return slots() + number(value); }

  ESPALIER_HOST_DEVICE int slots() const { return actions.first_copy - actions.first_slot; }
};

/// What one intent of a draft chooses among, in one request. Its tags are numbered O, and then B
/// and I for each of its fields.
class DraftChoices {
 public:
  static constexpr int outside = 0;
  /// As a clue: the field's rule allows no such tag there.
  static constexpr Clue barred = Clue{clue_count};

  /// `automaton` must outlive it.
  ESPALIER_HOST_DEVICE DraftChoices(const Automaton& automaton, IntentId intent)
      : automaton_(&automaton), fields_(automaton.grammar.intents[number(intent)].fields) {}

  ESPALIER_HOST_DEVICE int tokens() const { return automaton_->spans.tokens; }
  ESPALIER_HOST_DEVICE int tag_count() const { return 1 + (2 * (fields_.past - fields_.first)); }
  ESPALIER_HOST_DEVICE static bool is_begin(int tag) { return tag % 2 == 1; }

  /// Of any `tag` but O.
  ESPALIER_HOST_DEVICE const Field& field_of(int tag) const {
    return automaton_->grammar.fields[fields_.first + ((tag - 1) / 2)];
  }

  /// In the DraftLayout.
  ESPALIER_HOST_DEVICE int row_of(int tag) const {
    return tag == outside ? 0 : (2 * number(field_of(tag).slot)) + (is_begin(tag) ? 1 : 2);
  }

  /// What the field's rule says of `tag` on `token`. A longest match has the last word.
  ESPALIER_HOST_DEVICE Clue clue(int token, int tag) const {
    if (tag == outside) {
      return Clue::none;
    }
    const Field& field = field_of(tag);
    Clue found = field.any_span || field.has_children() ? Clue::none : Clue{barred};
    bool longest = false;
    const auto [first, past] = automaton_->spans.rules[field.rule];
    for (int at = first; at < past && automaton_->spans.matches[at].first <= token; ++at) {
      const Match& match = automaton_->spans.matches[at];
      if (token <= match.last && is_begin(tag) == (token == match.first) &&
          (match.longest || !longest)) {
        longest = match.longest;
        found = clue_of(match.kind, longest, is_begin(tag) ? ActionKind::start : ActionKind::end);
      }
    }
    return found;
  }

  /// Calls `visit` with the slot and the value of each that the intent could imply.
  template <typename Visit>
  ESPALIER_HOST_DEVICE void for_each_implied(const Visit& visit) const {
    for (int at = fields_.first; at < fields_.past; ++at) {
      const Field& field = automaton_->grammar.fields[at];
      for (int value = field.implied.first; value < field.implied.past; ++value) {
        visit(field.slot, automaton_->grammar.implied[value]);
      }
    }
  }

 private:
  const Automaton* automaton_;
  RowRange fields_;
};

/// The likeliest of some intents or tags.
struct DraftChoice {
  std::int32_t place = 0;
  float probability = 0;
};

/// The intents that the drafter chooses for one request, in turn.
struct DraftedIntents {
  struct Intent {
    IntentId id = IntentId::none;
    float probability = 0;
    /// Where its tokens' tags, and the log-odds of its implied values, begin among the batch's.
    std::int32_t first_tag = 0;
    std::int32_t first_implied = 0;
  };

  Intent intents[most_drafted_intents] =
      {};  // NOLINT(bugprone-invalid-enum-default-initialization)
  /// None if the request must be searched.
  std::int32_t count = 0;
  /// Of all the choices so far.
  float probability = 1;
  float empty_probability = 0;
  bool is_open = true;

  /// In the DraftLayout.
  ESPALIER_HOST_DEVICE int last_row() const {
    return count == 0 ? int{DraftLayout::no_intent} : DraftLayout::row_of(intents[count - 1].id);
  }

  /// Takes the `next` row. `of_none` is the probability of the row for no intent. It gives up below
  /// the probability `least`.
  ESPALIER_HOST_DEVICE void take(DraftChoice next, float of_none, float least) {
    empty_probability = count == 0 ? of_none : empty_probability;
    probability *= next.probability;
    const bool ends = next.place == DraftLayout::no_intent;
    const bool holds = probability >= least && (ends || count < most_drafted_intents);
    is_open = holds && !ends;
    if (is_open) {
      intents[count++] = {IntentId{next.place - 1}, next.probability};
    } else if (!holds) {
      count = 0;
    }
  }
};

}  // namespace espalier
