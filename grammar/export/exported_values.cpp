#include "grammar/export/exported_values.h"

#include <set>

#include "ontology/narrow.h"

namespace espalier {

ExportedValues::ExportedValues(const Ontology& ontology, Types types) {
  for (const SlotSpec& slot : every_slot(ontology)) {
    if (numbers_.contains(slot.rule)) {
      continue;
    }
    if (Values values = values_of(slot.rule, ontology, types); values.any_text) {
      numbers_[slot.rule] = 0;
    } else if (!values.listed.empty() || !values.patterns.empty()) {
      numbers_[slot.rule] = all_.size();
      all_.push_back(std::move(values));
    }
  }
}

Values ExportedValues::values_of(const ValueRule& rule, const Ontology& ontology, Types types) {
  if (rule.span || (!rule.types.empty() && types == Types::any_text)) {
    return {.any_text = true};
  }
  Values values;
  for (const std::string& source : rule.patterns) {
    std::optional<PatternTree> tree = PatternTree::of(source);
    if (!tree) {
      lost_patterns_.push_back(source);
      return {.any_text = true};
    }
    values.patterns.push_back(std::move(*tree));
  }
  std::set<std::string_view> seen;
  for (const std::string& name : rule.lists) {
    for (const ListEntry& entry : find_named(ontology.lists, name)->entries) {
      if (seen.insert(entry.value).second) {
        values.listed.push_back(entry.value);
      }
    }
  }
  return values;
}

std::vector<const SlotSpec*> ExportedValues::fillable_slots(const IntentSpec& intent) const {
  std::vector<const SlotSpec*> slots;
  for (const SlotSpec& slot : intent.slots) {
    if (takes_words(slot) || !slot.rule.children.empty()) {
      slots.push_back(&slot);
    }
  }
  return slots;
}

}  // namespace espalier
