#pragma once

#include <algorithm>
#include <ranges>
#include <set>
#include <string>
#include <vector>

#include "espalier/ontology.h"

namespace espalier {

/// Adds `list` to `ontology` unless it is there, and returns its name, which changes if another
/// list has it.
std::string adopt_list(ValueList list, Ontology& ontology);

/// The names that a request's `only` and `lists` may use.
class OptionNames {
 public:
  /// `ontology` is a part of `model`, whose lists and slots may be filled too.
  OptionNames(const Ontology& ontology, const Ontology& model);

  std::vector<std::string> lists_and_slots() const { return {fillable_.begin(), fillable_.end()}; }
  bool is_list_or_slot(const std::string& name) const { return fillable_.contains(name); }
  bool is_domain_or_intent(const std::string& path) const { return paths_.contains(path); }

  // Each throws OntologyError for a name that is not one of these.
  void check_lists(const std::vector<ValueList>& lists) const;
  void check_filters(const std::vector<std::string>& filters) const;

 private:
  std::set<std::string> paths_;
  std::set<std::string> groups_;
  std::set<std::string> fillable_;
};

/// Whether one of `filters` names the intent, or its domain.
bool is_named_by(const std::vector<std::string>& filters, const std::string& domain,
                 const std::string& intent);

/// The part of `ontology` that `filters` name, each as DOMAIN or DOMAIN.INTENT. Any other intent
/// that their slots may hold stays, as a group.
/// Throws OntologyError for a filter that names nothing.
Ontology narrow(const Ontology& ontology, const std::vector<std::string>& filters);

/// Whether any intent has one.
bool has_templates(const Ontology& ontology);

/// `ontology`, whose intents also get the templates and the rules that `source` has and they lack.
/// Throws OntologyError if it has no place for one.
Ontology with_templates_of(const Ontology& source, Ontology ontology);

/// `ontology` as a model keeps it, and as parsing sees it.
Ontology without_templates(Ontology ontology);

/// `ontology`, with `lists` put in as RequestOptions describes.
Ontology with_lists(Ontology ontology, const std::vector<ValueList>& lists);

/// `part`, which takes the language of `model` unless it names one other than the default.
Ontology in_language_of(const Ontology& model, Ontology part);

/// Throws OntologyError if `part` has a domain, intent, slot or child that `model` lacks.
void check_part_of(const Ontology& model, const Ontology& part);

/// `model`, with the domains, intents and slots of `more` that it lacks. A slot that takes any span
/// also takes what `more` lets it take. Any other keeps its rule, which its author chose.
Ontology grow(const Ontology& model, const Ontology& more);

template <typename Item>
void add_if_new(std::vector<Item>& items, const Item& item) {
  if (std::ranges::count(items, item) == 0) {
    items.push_back(item);
  }
}

/// Of all the domains of `ontology`, in order.
auto every_intent(auto& ontology) {
  return ontology.domains | std::views::transform(&DomainSpec::intents) | std::views::join;
}

inline auto every_slot(const Ontology& ontology) {
  return every_intent(ontology) | std::views::transform(&IntentSpec::slots) | std::views::join;
}

/// Of any intent. Null if there is none.
const SlotSpec* first_slot_named(const Ontology& ontology, std::string_view name);

/// Null if there is none.
const SlotSpec* find_slot(const Ontology& ontology, std::string_view domain,
                          std::string_view intent, std::string_view slot);

/// The list, domain, intent or slot called `name` among `items`, which is added if it is not there.
template <typename Item>
Item& find_or_add(std::vector<Item>& items, const std::string& name) {
  Item* found = find_named(items, name);
  return found != nullptr ? *found : items.emplace_back(Item{.name = name});
}

}  // namespace espalier
