#include "grammar/grammar.h"

namespace espalier {

Grammar::Grammar(Inventory inventory, const Ontology& ontology)
    : inventory_(std::move(inventory)), rules_(inventory_.values()) {
  for (const Inventory::IntentEntry& entry : inventory_.intents()) {
    const DomainSpec* domain =
        find_named(ontology.domains, inventory_.domains()[entry.domain].name);
    const IntentSpec* intent =
        domain == nullptr ? nullptr : find_named(domain->intents, entry.name);

    const int first = static_cast<int>(fields_.size());
    for (const SlotId slot : entry.slots) {
      const SlotSpec* spec =
          intent == nullptr ? nullptr : find_named(intent->slots, inventory_[slot].name);
      fields_.push_back(spec == nullptr ? Field{slot, ValueRules::nothing}
                                        : compile(slot, *spec, ontology));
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

Field Grammar::compile(SlotId slot, const SlotSpec& spec, const Ontology& ontology) {
  Field field{slot, rules_.add(spec.rule, ontology), spec.rule.span, spec.repeated};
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
