#pragma once

#include <cstdint>

#include "espalier/graph.h"
#include "grammar/actions.h"

// What the automaton reads. Rows refer to each other by index, so a table copies to a device as
// it is, and only these views hold addresses.
namespace espalier {

/// The rows [first, past) of another table.
struct RowRange {
  std::int32_t first = 0;
  std::int32_t past = 0;
};

struct IntentRow {
  /// As a request of its own.
  bool allowed = false;
  /// In order of slot.
  RowRange fields;
};

/// One slot of one intent.
struct Field {
  SlotId slot = SlotId::none;
  /// An index of `SpanView::rules`.
  std::int32_t rule = 0;
  bool any_span = false;
  bool repeated = false;
  /// In the ontology that the model was trained with.
  bool required = false;
  /// The values that it can take unsaid, in increasing order.
  RowRange implied;
  /// The intents that it can hold, in increasing order.
  RowRange children;

  ESPALIER_HOST_DEVICE bool has_children() const { return children.first < children.past; }
};

struct GrammarView {
  ActionSpace actions;
  const IntentRow* intents = nullptr;
  const Field* fields = nullptr;
  const ValueId* implied = nullptr;
  const IntentId* children = nullptr;
  std::int32_t field_count = 0;
  std::int32_t implied_count = 0;
  std::int32_t child_count = 0;
};

/// Tokens `first` to `last` satisfy a list, a pattern or a type.
struct Match {
  std::int32_t first = 0;
  std::int32_t last = 0;
  /// The list's canonical value, or none.
  ValueId value = ValueId::none;
  MatchKind kind = MatchKind::list;
  /// Whether no other match of its rule and kind contains it.
  bool longest = false;
  /// Whether it is a list's entry only once accents, punctuation and the like are set aside.
  bool loose = false;
  /// Whether the words are only like an entry. Such a match is never `longest`.
  bool similar = false;
  /// That its entry, or one of its candidates, was meant.
  float probability = 1;
};

struct TokenRow {
  std::uint64_t hash = 0;
  /// It continues a code, so no span has an edge before it.
  bool glued = false;
};

/// What the automaton knows of one utterance.
struct SpanView {
  std::int32_t tokens = 0;
  const TokenRow* token_rows = nullptr;
  /// Each value rule's matches, in order of (first, last).
  const RowRange* rules = nullptr;
  const Match* matches = nullptr;
  std::int32_t rule_count = 0;
  std::int32_t match_count = 0;
};

}  // namespace espalier
