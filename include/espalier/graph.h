#pragma once

#include <span>
#include <string>

// The parts of texts and of an ontology's graph that both of a plugin's entry points see.
namespace espalier {

struct TokenText {
  /// After NFKC and case folding.
  std::string folded;
  /// Whether white space, or the start of the text, comes before it.
  bool after_space = false;
};

/// The kind of value rule that takes a span: a list, a pattern, or a type. Integers and digits
/// count as numbers.
enum class MatchKind { list, pattern, number, ordinal, percent, duration, time };
inline constexpr int match_kind_count = 7;

/// Some tokens that a rule takes; other rules may take them too. It names no entry, so what an
/// encoder learns from it carries over to lists that it has never met.
struct RuleMatch {
  /// Both are among the text's own tokens, counted from 0, and `last` is included.
  int first = 0;
  int last = 0;
  MatchKind kind = MatchKind::list;
  /// Whether no other match of this rule and kind contains it.
  bool longest = false;
  /// The items of the slots that it could fill. The view lasts as long as the batch.
  std::span<const int> slots = {};
  /// Whether the words only sound or look like a list's entry. Such a match is never `longest`.
  bool similar = false;
};

enum class ItemKind { domain, intent, slot };

/// A node of the ontology's graph. A domain's intents share one item for each slot name.
struct OntologyItem {
  ItemKind kind;
  std::string name;
  std::string description;
  /// Tells it from all other items, and is the same in any ontology that has it.
  std::string key = {};
};

/// From a domain to an intent or a slot, or from an intent to a slot.
struct OntologyEdge {
  int parent;
  int child;
};

}  // namespace espalier
