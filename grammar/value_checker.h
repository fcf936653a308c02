#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "espalier/frame.h"
#include "espalier/ontology.h"
#include "grammar/violation.h"
#include "ontology/pattern.h"
#include "text/utterance.h"
#include "text/vocabulary.h"

namespace espalier {

/// The part of the validator that checks one slot's value against its rule.
class ValueChecker {
 public:
  /// The lists that `ontology` names must exist.
  explicit ValueChecker(const Ontology& ontology);

  /// What is wrong with the value, `candidates` or `resolved` of `slot`, if anything is. `input`
  /// may be null. `located` says that the slot's offsets are right, and so that it was said.
  std::optional<Violation> check(const Slot& slot, const ValueRule& rule, const Utterance* input,
                                 bool located) const;

  /// The entries of the rule's lists that `words` are, or else those that they match loosely.
  struct Entries {
    std::vector<std::string> values;
    bool loose = false;
  };
  Entries entries_for(const std::string& words, const ValueRule& rule) const;

 private:
  class Words;

  struct List {
    Spellings values;
    /// Places in `values`, by folded form and by loose key.
    TextMap<std::vector<int>> exact;
    TextMap<std::vector<int>> loose;
  };

  bool matches_pattern(const std::string& words, const ValueRule& rule) const;
  std::optional<Violation> check_value(const Slot& slot, const ValueRule& rule, const Words& words,
                                       const Entries& entries, bool said) const;

  std::string language_;
  TextMap<List> lists_;
  std::map<std::string, Pattern> patterns_;
};

}  // namespace espalier
