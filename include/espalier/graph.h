#pragma once

#include <string>

// The parts of texts and of an ontology's graph that both of a plugin's entry points see.
namespace espalier {

struct TokenText {
  /// After NFKC and case folding.
  std::string folded;
  /// Whether white space, or the start of the text, comes before it.
  bool after_space = false;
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
