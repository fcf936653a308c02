#include "grammar/grammar.h"

namespace espalier {

Grammar::Grammar(Inventory inventory, const Ontology& ontology)
    : inventory_(std::move(inventory)), rules_(inventory_.values()) {
  // For each of the inventory's intents, what `ontology` has of it.
  std::vector<const IntentSpec*> allowed(inventory_.intents().size());
  for (const DomainSpec& domain : ontology.domains) {
    for (const IntentSpec& intent : domain.intents) {
      const IntentId id = inventory_.find_intent(domain.name, intent.name);
      if (id != IntentId::none && allowed[number(id)] == nullptr) {
        allowed[number(id)] = &intent;
      }
    }
  }
  const ListIndex lists(ontology.lists);
  for (const Inventory::IntentEntry& entry : inventory_.intents()) {
    const IntentSpec* intent = allowed[intents_.size()];
    const int first = static_cast<int>(fields_.size());
    for (const SlotId slot : entry.slots) {
      const SlotSpec* spec =
          intent == nullptr ? nullptr : find_named(intent->slots, inventory_[slot].name);
      fields_.push_back(spec == nullptr ? Field{slot, ValueRules::nothing}
                                        : compile(slot, *spec, lists));
    }
    intents_.push_back({intent != nullptr, {first, static_cast<int>(fields_.size())}});

    std::vector<std::string>& required = required_.emplace_back();
    if (intent != nullptr) {
      for (const SlotSpec& spec : intent->slots) {
        if (spec.required) {
          required.push_back(spec.name);
        }
      }
    }
  }
}

Field Grammar::compile(SlotId slot, const SlotSpec& spec, const ListIndex& lists) {
  Field field{slot, rules_.add(spec.rule, lists), spec.rule.span, spec.repeated};
  field.implied.first = static_cast<int>(implied_.size());
  for (const ValueId value : rules_.values_of(field.rule)) {
    if (number(value) < std::ssize(inventory_.values())) {
      implied_.push_back(value);
    }
  }
  field.implied.past = static_cast<int>(implied_.size());
  return field;
}

const Field* Grammar::find_field(IntentId intent, std::string_view name) const {
  const RowRange fields = intents_[number(intent)].fields;
  for (int row = fields.first; row < fields.past; ++row) {
    if (inventory_[fields_[row].slot].name == name) {
      return &fields_[row];
    }
  }
  return nullptr;
}

}  // namespace espalier
