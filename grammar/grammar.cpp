#include "grammar/grammar.h"

#include <algorithm>

namespace espalier {
namespace {

/// Adds `value` to a sorted vector, unless it is there.
void insert_sorted(int value, std::vector<int>& all) {
  if (const auto place = std::ranges::lower_bound(all, value);
      place == all.end() || *place != value) {
    all.insert(place, value);
  }
}

}  // namespace

Grammar::Grammar(const Inventory& inventory, const Ontology& ontology, RowLists row_lists)
    : Grammar(std::make_shared<Inventory>(inventory), Outline::of(ontology, inventory.values()),
              row_lists) {}

Grammar::Grammar(std::shared_ptr<const Inventory> inventory, const Outline& outline,
                 RowLists row_lists)
    : inventory_(std::move(inventory)), rules_(outline.lists) {
  const Ontology& ontology = outline.ontology;
  // For each of the inventory's intents, what `ontology` has of it.
  std::vector<const IntentSpec*> allowed(inventory_->intents().size());
  for (const DomainSpec& domain : ontology.domains) {
    for (const IntentSpec& intent : domain.intents) {
      const IntentId id = inventory_->find_intent(domain.name, intent.name);
      if (id != IntentId::none && allowed[number(id)] == nullptr) {
        allowed[number(id)] = &intent;
      }
    }
  }
  const ListIndex lists(ontology.lists);
  for (const Inventory::IntentEntry& entry : inventory_->intents()) {
    const IntentSpec* intent = allowed[intents_.size()];
    const int first = static_cast<int>(fields_.size());
    for (const SlotId slot : entry.slots) {
      const SlotSpec* spec =
          intent == nullptr ? nullptr : find_named(intent->slots, (*inventory_)[slot].name);
      fields_.push_back(spec == nullptr ? Field{slot, ValueRules::nothing}
                                        : compile(slot, *spec, lists, row_lists));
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

Field Grammar::compile(SlotId slot, const SlotSpec& spec, const ListIndex& lists,
                       RowLists row_lists) {
  const bool own_rule = row_lists == RowLists::yes;
  Field field{slot, rules_.add(spec.rule, lists, own_rule ? spec.name : ""), spec.rule.span,
              spec.repeated};
  slots_by_rule_.resize(std::max<std::size_t>(slots_by_rule_.size(), field.rule + 1));
  insert_sorted(static_cast<int>(inventory_->intents().size()) + number(slot),
                slots_by_rule_[field.rule]);
  if (own_rule) {
    insert_sorted(field.rule, rules_by_name_[spec.name]);
    for (const std::string& list : spec.rule.lists) {
      insert_sorted(field.rule, rules_by_name_[list]);
    }
  }
  field.implied.first = static_cast<int>(implied_.size());
  std::ranges::copy(rules_.learnt_values_of(field.rule), std::back_inserter(implied_));
  field.implied.past = static_cast<int>(implied_.size());
  return field;
}

SpanTable Grammar::match(const Utterance& utterance, const std::vector<ValueList>& lists) const {
  EntryIndex more;
  for (const ValueList& list : lists) {
    const auto rules = rules_by_name_.find(list.name);
    if (rules == rules_by_name_.end()) {
      continue;
    }
    for (const ListEntry& entry : list.entries) {
      more.add(entry.value, ValueId::none, rules->second, rules_.reader());
      for (const std::string& synonym : entry.synonyms) {
        more.add(synonym, ValueId::none, rules->second, rules_.reader());
      }
    }
  }
  return rules_.match(utterance, more);
}

Utterance Grammar::tokenize(const Tokenizer& tokenizer, const std::string& text,
                            const std::vector<ValueList>& more) const {
  if (!tokenizer.cuts_at_entries) {
    return tokenizer(text);
  }
  Tokenizer::Words forms;
  for (const ValueList& list : more) {
    for (const ListEntry& entry : list.entries) {
      forms.insert(fold(entry.value));
      std::ranges::transform(entry.synonyms, std::inserter(forms, forms.end()),
                             [](const std::string& synonym) { return fold(synonym); });
    }
  }
  return tokenizer(
      text, [&](std::string_view word) { return rules_.is_listed(word) || forms.contains(word); });
}

std::vector<RuleMatch> Grammar::evidence(const SpanTable& spans) const {
  std::vector<RuleMatch> all;
  all.reserve(spans.matches.size());
  for (std::size_t rule = 0; rule < spans.rules.size(); ++rule) {
    for (RowRange rest = spans.rules[rule]; rest.first < rest.past; ++rest.first) {
      const Match& match = spans.matches[rest.first];
      all.push_back({match.first, match.last, match.kind, match.longest, slots_by_rule_[rule]});
    }
  }
  return all;
}

const Field* Grammar::find_field(IntentId intent, std::string_view name) const {
  const RowRange fields = intents_[number(intent)].fields;
  for (int row = fields.first; row < fields.past; ++row) {
    if ((*inventory_)[fields_[row].slot].name == name) {
      return &fields_[row];
    }
  }
  return nullptr;
}

}  // namespace espalier
