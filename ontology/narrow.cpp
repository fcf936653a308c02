#include "ontology/narrow.h"

#include <fmt/format.h>

#include "io/quoting.h"
#include "io/suggestions.h"
#include "ontology/children.h"
#include "ontology/name_index.h"

namespace espalier {
namespace {

template <typename Item>
const Item& counterpart(const std::vector<Item>& known, const NameIndex<const Item>& index,
                        const std::string& name, std::string_view what) {
  const Item* found = index.find(name);
  if (found == nullptr) {
    throw OntologyError(fmt::format("the model was not trained with {} {}{}", what, quote(name),
                                    suggestion(name, names_of(known))));
  }
  return *found;
}

/// Carries the lists of one ontology over to another, each once and only if it is asked for.
class ListAdoption {
 public:
  /// `to` starts with the lists of `original`.
  ListAdoption(const Ontology& from, const Ontology& original, Ontology& to)
      : offered_(from.lists), original_(original.lists), to_(to) {}

  /// What the list called `name` is called where it is adopted.
  const std::string& adopt(const std::string& name) {
    const auto [adopted, added] = new_names_.try_emplace(name, name);
    if (added) {
      const ValueList* list = offered_.find(name);
      if (list == nullptr) {
        throw OntologyError("there is no list " + quote(name));
      }
      if (const ValueList* own = original_.find(name); own == nullptr || *own != *list) {
        adopted->second = adopt_list(*list, to_);
      }
    }
    return adopted->second;
  }

 private:
  ListIndex offered_;
  ListIndex original_;
  Ontology& to_;
  std::unordered_map<std::string, std::string> new_names_;
};

void widen_slot(SlotSpec& slot, const SlotSpec& wanted, ListAdoption& lists) {
  slot.repeated |= wanted.repeated;
  slot.rule.span |= wanted.rule.span;
  for (const std::string& pattern : wanted.rule.patterns) {
    add_if_new(slot.rule.patterns, pattern);
  }
  for (const TypeRule& type : wanted.rule.types) {
    add_if_new(slot.rule.types, type);
  }
  for (const std::string& child : wanted.rule.children) {
    add_if_new(slot.rule.children, child);
  }
  for (const std::string& name : wanted.rule.lists) {
    add_if_new(slot.rule.lists, lists.adopt(name));
  }
}

/// A model stores its ontology as text, in which such a name would mean the list.
void check_not_hidden(const std::vector<std::string>& children, const Ontology& ontology) {
  for (const std::string& child : children) {
    if (find_named(ontology.lists, child) != nullptr) {
      throw OntologyError(fmt::format(
          "no slot can hold {}, since a list has that name; give the child another", quote(child)));
    }
  }
}

/// Gives the slots that are named as `list` is no other values.
void close_slots(const ValueList& list, Ontology& ontology) {
  for (IntentSpec& intent : every_intent(ontology)) {
    if (SlotSpec* slot = find_named(intent.slots, list.name)) {
      slot->rule = {.lists = {list.name}};
    }
  }
}

}  // namespace

std::string adopt_list(ValueList list, Ontology& ontology) {
  // In the `.onto` language, a list would hide a child of its name.
  const auto hides_a_child = [&](const SlotSpec& slot) {
    return std::ranges::count(slot.rule.children, list.name) > 0;
  };
  for (;; list.name += '+') {
    const ValueList* namesake = find_named(ontology.lists, list.name);
    if (namesake != nullptr && *namesake == list) {
      return list.name;
    }
    if (namesake == nullptr && std::ranges::none_of(every_slot(ontology), hides_a_child)) {
      break;
    }
  }
  return ontology.lists.emplace_back(std::move(list)).name;
}

OptionNames::OptionNames(const Ontology& ontology, const Ontology& model) {
  for (const DomainSpec& domain : ontology.domains) {
    paths_.insert(domain.name);
    for (const IntentSpec& intent : domain.intents) {
      (intent.group ? groups_ : paths_).insert(domain.name + "." + intent.name);
    }
  }
  const auto fillable = std::inserter(fillable_, fillable_.end());
  for (const Ontology* each : {&ontology, &model}) {
    std::ranges::transform(each->lists, fillable, &ValueList::name);
    std::ranges::transform(every_slot(*each), fillable, &SlotSpec::name);
  }
}

void OptionNames::check_lists(const std::vector<ValueList>& lists) const {
  for (const ValueList& list : lists) {
    if (!is_list_or_slot(list.name)) {
      throw OntologyError(fmt::format("there is no list or slot {}{}", quote(list.name),
                                      suggestion(list.name, lists_and_slots())));
    }
  }
}

void OptionNames::check_filters(const std::vector<std::string>& filters) const {
  for (const std::string& filter : filters) {
    if (!is_domain_or_intent(filter) && groups_.contains(filter)) {
      throw OntologyError(fmt::format(
          "the filter {} names what only a slot can hold; name that slot's intent", quote(filter)));
    }
    if (!is_domain_or_intent(filter)) {
      throw OntologyError(fmt::format("the filter {} names no domain or intent{}", quote(filter),
                                      suggestion(filter, {paths_.begin(), paths_.end()})));
    }
  }
}

bool is_named_by(const std::vector<std::string>& filters, const std::string& domain,
                 const std::string& intent) {
  // Names may hold dots, so a filter is compared with whole paths and never split.
  return std::ranges::count(filters, domain) > 0 ||
         std::ranges::count(filters, domain + "." + intent) > 0;
}

Ontology narrow(const Ontology& ontology, const std::vector<std::string>& filters) {
  OptionNames(ontology, {}).check_filters(filters);
  Ontology narrowed = ontology;
  for (DomainSpec& domain : narrowed.domains) {
    std::vector<const IntentSpec*> named;
    for (IntentSpec& intent : domain.intents) {
      intent.group |= !is_named_by(filters, domain.name, intent.name);
      if (!intent.group) {
        named.push_back(&intent);
      }
    }
    const std::set<std::string> held = descendants_of(named, domain);
    std::erase_if(domain.intents, [&](const IntentSpec& intent) {
      return intent.group && !held.contains(intent.name);
    });
  }
  std::erase_if(narrowed.domains, [](const DomainSpec& domain) { return domain.intents.empty(); });
  return narrowed;
}

bool has_templates(const Ontology& ontology) {
  return std::ranges::any_of(every_intent(ontology),
                             [](const IntentSpec& intent) { return !intent.templates.empty(); });
}

Ontology with_templates_of(const Ontology& source, Ontology ontology) {
  if (!has_templates(source)) {
    return ontology;
  }
  for (const TemplateRule& rule : source.rules) {
    if (find_named(ontology.rules, rule.name) == nullptr) {
      ontology.rules.push_back(rule);
    }
  }
  for (const DomainSpec& domain : source.domains) {
    for (const IntentSpec& intent : domain.intents) {
      DomainSpec* home = find_named(ontology.domains, domain.name);
      IntentSpec* own = home != nullptr ? find_named(home->intents, intent.name) : nullptr;
      if (own == nullptr) {
        throw OntologyError(fmt::format(
            "the data has templates for intent {} of domain {}, which the ontology lacks",
            quote(intent.name), quote(domain.name)));
      }
      for (const std::string& sentence : intent.templates) {
        add_if_new(own->templates, sentence);
      }
    }
  }
  return Ontology::parse(ontology.print(), "the ontology, with the data's templates");
}

Ontology without_templates(Ontology ontology) {
  ontology.rules.clear();
  ontology.out_of_scope.clear();
  for (IntentSpec& intent : every_intent(ontology)) {
    intent.templates.clear();
  }
  return ontology;
}

const SlotSpec* first_slot_named(const Ontology& ontology, std::string_view name) {
  for (const SlotSpec& slot : every_slot(ontology)) {
    if (slot.name == name) {
      return &slot;
    }
  }
  return nullptr;
}

const SlotSpec* find_slot(const Ontology& ontology, std::string_view domain,
                          std::string_view intent, std::string_view slot) {
  const DomainSpec* domain_spec = find_named(ontology.domains, domain);
  const IntentSpec* intent_spec =
      domain_spec == nullptr ? nullptr : find_named(domain_spec->intents, intent);
  return intent_spec == nullptr ? nullptr : find_named(intent_spec->slots, slot);
}

Ontology with_lists(Ontology ontology, const std::vector<ValueList>& lists) {
  for (const ValueList& list : lists) {
    if (find_named(ontology.lists, list.name) == nullptr) {
      close_slots(list, ontology);
    }
    ValueList& own = find_or_add(ontology.lists, list.name);
    own = {list.name, list.entries, own.exact || list.exact};
  }
  return ontology;
}

Ontology in_language_of(const Ontology& model, Ontology part) {
  if (part.language == Ontology().language) {
    part.language = model.language;
  }
  return part;
}

void check_part_of(const Ontology& model, const Ontology& part) {
  const NameIndex domains(model.domains);
  for (const DomainSpec& wanted_domain : part.domains) {
    const DomainSpec& domain =
        counterpart(model.domains, domains, wanted_domain.name, "the domain");
    const NameIndex intents(domain.intents);
    const std::string its_intent = quote(domain.name) + "'s intent";
    for (const IntentSpec& wanted_intent : wanted_domain.intents) {
      const IntentSpec& intent =
          counterpart(domain.intents, intents, wanted_intent.name, its_intent);
      const NameIndex slots(intent.slots);
      const std::string its_slot = quote(intent.name) + "'s slot";
      for (const SlotSpec& wanted : wanted_intent.slots) {
        const SlotSpec& slot = counterpart(intent.slots, slots, wanted.name, its_slot);
        for (const std::string& child : wanted.rule.children) {
          if (std::ranges::count(slot.rule.children, child) == 0) {
            throw OntologyError(fmt::format("the model was not trained with {} in {} {}",
                                            quote(child), its_slot, quote(slot.name)));
          }
        }
      }
    }
  }
}

Ontology grow(const Ontology& model, const Ontology& more) {
  Ontology grown = in_language_of(more, model);
  ListAdoption lists(more, model, grown);
  for (const DomainSpec& new_domain : more.domains) {
    DomainSpec& domain = find_or_add(grown.domains, new_domain.name);
    for (const IntentSpec& new_intent : new_domain.intents) {
      const IntentSpec* known = find_named(domain.intents, new_intent.name);
      const bool group = new_intent.group && (known == nullptr || known->group);
      IntentSpec& intent = find_or_add(domain.intents, new_intent.name);
      intent.group = group;
      for (const SlotSpec& new_slot : new_intent.slots) {
        if (SlotSpec& slot = find_or_add(intent.slots, new_slot.name);
            slot.rule.span || slot.rule == ValueRule{}) {
          check_not_hidden(new_slot.rule.children, grown);
          widen_slot(slot, new_slot, lists);
        }
      }
    }
  }
  return grown;
}

}  // namespace espalier
