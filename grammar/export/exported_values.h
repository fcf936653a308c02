#pragma once

#include <map>
#include <string>
#include <vector>

#include "espalier/ontology.h"
#include "ontology/pattern_tree.h"

namespace espalier {

/// What may stand as a slot's value, as far as can be told without the utterance.
struct Values {
  /// Then the rest is empty.
  bool any_text = false;
  std::vector<std::string> listed = {};
  std::vector<PatternTree> patterns = {};
};

/// Numbers an ontology's value rules, so that an export spells each once.
class ExportedValues {
 public:
  /// What to make of the words that a slot's types read.
  enum class Types { any_text, left_out };

  explicit ExportedValues(const Ontology& ontology, Types types = Types::any_text);

  /// Empty unless the slot takes words.
  Values of(const SlotSpec& slot) const {
    return numbers_.contains(slot.rule) ? all_[number_of(slot)] : Values();
  }

  /// Whether it takes any value without a child.
  bool takes_words(const SlotSpec& slot) const { return numbers_.contains(slot.rule); }

  /// Those of `intent` that take any value at all.
  std::vector<const SlotSpec*> fillable_slots(const IntentSpec& intent) const;

  /// Where in `all` the values of a slot that takes words are.
  std::size_t number_of(const SlotSpec& slot) const { return numbers_.at(slot.rule); }

  /// The first is any text.
  const std::vector<Values>& all() const { return all_; }
  const std::vector<std::string>& lost_patterns() const { return lost_patterns_; }

 private:
  Values values_of(const ValueRule& rule, const Ontology& ontology, Types types);

  std::vector<Values> all_ = {{.any_text = true}};
  std::map<ValueRule, std::size_t> numbers_;
  std::vector<std::string> lost_patterns_;
};

}  // namespace espalier
