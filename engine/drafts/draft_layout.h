#pragma once

#include <optional>
#include <vector>

#include "grammar/walk.h"

// A draft is up to three intents, each with a BIO tag for every token and a yes or no for every
// value that it could imply. Training and parsing share this layout, and stored models depend on
// it.
namespace espalier {

/// A request with more intents is always searched.
inline constexpr int most_drafted_intents = 3;

/// The rows of the drafter's tables.
class DraftLayout {
 public:
  explicit DraftLayout(const Inventory& inventory)
      : intents_(static_cast<int>(inventory.intents().size())),
        slots_(static_cast<int>(inventory.slots().size())),
        values_(static_cast<int>(inventory.values().size())) {}

  /// The row for no intent. As the first choice, it means that only the search can tell.
  static constexpr int no_intent = 0;
  int intent_rows() const { return 1 + intents_; }
  static int row_of(IntentId intent) { return 1 + number(intent); }
  static IntentId intent_at(int row) { return IntentId{row - 1}; }

  /// The tags are O, and then B and I for each slot.
  int tag_rows() const { return 1 + (2 * slots_); }

  /// An implied value's logit is the sum of its slot's and its own.
  int implied_rows() const { return 1 + slots_ + values_; }
  static int row_of(SlotId slot) { return number(slot); }
  int row_of(ValueId value) const { return slots_ + number(value); }

 private:
  int intents_;
  int slots_;
  int values_;
};

/// What one intent of a draft chooses among, in one request. Its tags are numbered O, and then B
/// and I for each of its fields.
class DraftChoices {
 public:
  /// As a clue: the field's rule allows no such tag there.
  static constexpr Clue barred = Clue{clue_count};

  /// `automaton` must outlive it.
  DraftChoices(const Automaton& automaton, IntentId intent);

  /// For each tag, its row in the DraftLayout.
  const std::vector<int>& tag_rows() const { return tag_rows_; }

  /// For each tag of `token`, what the field's rule says of it.
  std::span<const Clue> clues(int token) const {
    return std::span(clues_).subspan(token * tag_rows_.size(), tag_rows_.size());
  }

  /// Each value that the intent could imply.
  const std::vector<Filling>& implied() const { return implied_; }

  /// A tag for each token. Nothing if spans overlap, or a tag is barred.
  std::optional<std::vector<int>> tags_of(const Clause& clause) const;

  /// The spans that `tags` mark, in order. Nothing if an I follows no B of its own field.
  std::optional<std::vector<Filling>> spans_of(std::span<const int> tags) const;

 private:
  std::span<const Field> fields_;
  int tokens_;
  std::vector<int> tag_rows_;
  std::vector<Clue> clues_;
  std::vector<Filling> implied_;
};

}  // namespace espalier
