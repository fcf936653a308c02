#include "grammar/grammar.h"

#include <algorithm>
#include <array>

#include "ontology/narrow.h"

namespace espalier {
namespace {

/// Lets `rule` take all that `more` does.
void widen(LinkedRule& rule, const ValueRule& more, const ListRefs& lists) {
  for (const std::string& name : more.lists) {
    add_if_new(rule.lists, lists.at(name));
  }
  for (const std::string& pattern : more.patterns) {
    add_if_new(rule.patterns, pattern);
  }
  for (const TypeRule& type : more.types) {
    add_if_new(rule.types, type);
  }
}

/// What a source has of one of the inventory's intents.
struct Declaration {
  const IntentSpec* intent;
  const ListRefs* lists;
};

std::vector<std::vector<Declaration>> declarations_by_intent(
    const Inventory& inventory, std::span<const Grammar::Source> sources) {
  std::vector<std::vector<Declaration>> all(inventory.intents().size());
  for (const auto& [ontology, lists] : sources) {
    for (const DomainSpec& domain : ontology.domains) {
      for (const IntentSpec& intent : domain.intents) {
        if (const IntentId id = inventory.find_intent(domain.name, intent.name);
            id != IntentId::none) {
          all[number(id)].push_back({&intent, &lists});
        }
      }
    }
  }
  return all;
}

std::vector<std::string> required_slots(const IntentSpec& intent) {
  std::vector<std::string> names;
  for (const SlotSpec& spec : intent.slots) {
    if (spec.required) {
      names.push_back(spec.name);
    }
  }
  return names;
}

}  // namespace

Grammar::Grammar(const Inventory& inventory, const Ontology& ontology, RowLists row_lists,
                 const std::optional<CommonWords>& common)
    : inventory_(std::make_shared<Inventory>(inventory)), rules_(nullptr) {
  auto lists = std::make_shared<CompiledLists>(inventory.values(), ontology.language, common);
  ListRefs refs;
  for (const ValueList& list : ontology.lists) {
    ListRef& ref = refs[list.name] = lists->add(list);
    ref.overlay_name = row_lists == RowLists::yes ? std::optional(list.name) : std::nullopt;
  }
  lists->index_similar(ontology.lists);
  rules_ = ValueRules(std::move(lists));
  Patterns patterns;
  compile_patterns(ontology, patterns);
  compile(patterns, std::array{Source{ontology, refs}}, row_lists);
}

Grammar::Grammar(std::shared_ptr<const Inventory> inventory, CompiledLists::Shared lists,
                 const Patterns& patterns, std::initializer_list<Source> sources)
    : inventory_(std::move(inventory)), rules_(std::move(lists)) {
  compile(patterns, sources, RowLists::no);
}

void Grammar::compile(const Patterns& patterns, std::span<const Source> sources,
                      RowLists row_lists) {
  for (const std::vector<Declaration>& declared : declarations_by_intent(*inventory_, sources)) {
    const int first = static_cast<int>(fields_.size());
    const Inventory::IntentEntry& entry = inventory_->intents()[intents_.size()];
    const std::string& domain = inventory_->domains()[entry.domain].name;
    for (const SlotId slot : entry.slots) {
      const std::string& name = (*inventory_)[slot].name;
      Field field{slot};
      LinkedRule rule;
      std::set<IntentId> children;
      for (const auto [intent, lists] : declared) {
        if (const SlotSpec* spec = find_named(intent->slots, name)) {
          field.any_span |= spec->rule.span;
          field.repeated |= spec->repeated;
          field.required |= spec->required && intent == declared.front().intent;
          widen(rule, spec->rule, *lists);
          for (const std::string& child : spec->rule.children) {
            children.insert(inventory_->find_intent(domain, child));
          }
          if (row_lists == RowLists::yes) {
            rule.lists.push_back({.overlay_name = name});
          }
        }
      }
      add_field(field, rule, children, patterns);
    }
    const auto is_request = [](const Declaration& each) { return !each.intent->group; };
    intents_.push_back(
        {std::ranges::any_of(declared, is_request), {first, static_cast<int>(fields_.size())}});
    required_.push_back(declared.empty() ? std::vector<std::string>()
                                         : required_slots(*declared.front().intent));
  }
}

void Grammar::add_field(Field field, const LinkedRule& rule, const std::set<IntentId>& children,
                        const Patterns& patterns) {
  field.rule = rules_.add(rule, patterns);
  slots_by_rule_.resize(std::max<std::size_t>(slots_by_rule_.size(), field.rule + 1));
  std::vector<int>& items = slots_by_rule_[field.rule];
  const int item = static_cast<int>(inventory_->intents().size()) + number(field.slot);
  if (const auto place = std::ranges::lower_bound(items, item);
      place == items.end() || *place != item) {
    items.insert(place, item);
  }
  field.implied.first = static_cast<int>(implied_.size());
  std::ranges::copy(rules_.learnt_values_of(field.rule), std::back_inserter(implied_));
  field.implied.past = static_cast<int>(implied_.size());
  field.children.first = static_cast<int>(children_.size());
  if (inventory_->actions().nests()) {
    std::ranges::remove_copy(children, std::back_inserter(children_), IntentId::none);
  }
  field.children.past = static_cast<int>(children_.size());
  fields_.push_back(field);
}

CompiledLists::Shared Grammar::overlay(const std::vector<ValueList>& lists) const {
  if (lists.empty()) {
    return nullptr;
  }
  auto compiled = std::make_shared<CompiledLists>(&rules_.lists());
  for (const ValueList& list : lists) {
    compiled->add(list);
  }
  compiled->index_similar(lists);
  return compiled;
}

Utterance Grammar::tokenize(const Tokenizer& tokenizer, const std::string& text,
                            const CompiledLists* overlay) const {
  return tokenizer(text, [&](std::string_view word) { return rules_.is_listed(word, overlay); });
}

std::vector<RuleMatch> Grammar::evidence(const SpanTable& spans) const {
  std::vector<RuleMatch> all;
  all.reserve(spans.matches.size());
  for (std::size_t rule = 0; rule < spans.rules.size(); ++rule) {
    for (RowRange rest = spans.rules[rule]; rest.first < rest.past; ++rest.first) {
      const Match& match = spans.matches[rest.first];
      all.push_back({match.first, match.last, match.kind, match.longest, slots_by_rule_[rule],
                     match.similar});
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
