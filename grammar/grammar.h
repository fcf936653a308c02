#pragma once

#include <string_view>
#include <vector>

#include "espalier/ontology.h"
#include "grammar/automaton.h"
#include "grammar/inventory.h"
#include "grammar/value_rules.h"

namespace espalier {

/// An ontology compiled to flat tables. It never changes, so threads share it.
///
/// The tables' layout comes from the inventory alone. Two grammars over one inventory therefore
/// agree on what a State means, and a request's grammar can mask a model's.
class Grammar {
 public:
  /// Allows what both `inventory` and `ontology` have. The lists that `ontology` names must exist.
  Grammar(Inventory inventory, const Ontology& ontology);

  const Inventory& inventory() const { return inventory_; }
  const ValueRules& rules() const { return rules_; }

  /// The automaton for the utterance whose `rules().match` is `spans`, valid while both live.
  Automaton automaton(const SpanTable& spans) const {
    return {{inventory_.actions(), intents_.data(), fields_.data(), implied_.data(),
             static_cast<int>(fields_.size()), static_cast<int>(implied_.size())},
            spans.view()};
  }

  /// The slot of `intent` called `name`, or null.
  const Field* find_field(IntentId intent, std::string_view name) const;

  /// The names of the required slots of `intent`, in the ontology's order.
  const std::vector<std::string>& required(IntentId intent) const {
    return required_[number(intent)];
  }

 private:
  Field compile(SlotId slot, const SlotSpec& spec, const ListIndex& lists);

  Inventory inventory_;
  ValueRules rules_;
  std::vector<IntentRow> intents_;
  std::vector<Field> fields_;
  std::vector<ValueId> implied_;
  std::vector<std::vector<std::string>> required_;
};

}  // namespace espalier
