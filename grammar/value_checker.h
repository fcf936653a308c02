#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "espalier/frame.h"
#include "espalier/ontology.h"
#include "grammar/violation.h"
#include "ontology/pattern.h"
#include "text/utterance.h"
#include "text/vocabulary.h"
#include "values/reader.h"

namespace espalier {

/// What a request's list does to the ontology's list of its name, or else to the slots of that
/// name.
enum class ListEffect {
  replaces,
  /// As in training, where a row may have a value that its own list lacks.
  adds,
};

/// The part of the validator that checks one slot's value against its rule.
class ValueChecker {
 public:
  /// The lists that `ontology` names must exist.
  explicit ValueChecker(const std::shared_ptr<const Ontology>& ontology);

  /// One for a request with these lists and this `now`. It shares all of the ontology's.
  ValueChecker with(const std::vector<ValueList>& lists, ListEffect effect,
                    std::optional<Now> now) const;

  /// What `slot` takes, given the request's lists.
  ValueRule rule_of(const SlotSpec& slot) const;

  /// What is wrong with the value, `candidates` or `resolved` of `slot`, if anything is. `input`
  /// may be null. `located` says that the slot's offsets are right, and so that it was said.
  std::optional<Violation> check(const Slot& slot, const ValueRule& rule, const Utterance* input,
                                 bool located, const SharedDay& day = {}) const;

  /// Adds any day that `slot` names to `day`. The arguments are as above.
  void add_day(const Slot& slot, const ValueRule& rule, const Utterance* input, bool located,
               SharedDay& day) const;

  const std::string& language() const { return language_; }

  /// The entries of the rule's lists that `words` are, or else those that they match loosely.
  struct Entries {
    std::vector<std::string> values;
    bool loose = false;
  };
  Entries entries_for(const std::string& words, const ValueRule& rule) const;

 private:
  class Words;

  class List;
  using Lists = TextMap<std::shared_ptr<const List>>;

  std::vector<const List*> lists_of(const ValueRule& rule) const;
  /// Those of the value and the candidates of `slot` that are in a list that is not `exact`. How
  /// alike the words must be is a model's to judge.
  Entries similar_entries(const Slot& slot, ValueRule rule) const;
  bool matches_pattern(const std::string& words, const ValueRule& rule) const;
  std::optional<Violation> check_value(const Slot& slot, const ValueRule& rule, const Words& words,
                                       const Entries& entries, bool said) const;

  std::string language_;
  std::shared_ptr<const Lists> lists_;
  std::shared_ptr<const Patterns> patterns_;
  Lists overlay_;
  ListEffect effect_ = ListEffect::replaces;
  std::optional<Now> now_;
};

}  // namespace espalier
