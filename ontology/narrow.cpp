#include "ontology/narrow.h"

#include <format>

#include "io/quoting.h"
#include "io/suggestions.h"

namespace espalier {
namespace {

bool contains(const std::vector<std::string>& names, const std::string& name) {
  return std::ranges::find(names, name) != names.end();
}

template <typename Item>
Item& counterpart(std::vector<Item>& known, const std::string& name, std::string_view what) {
  Item* found = find_named(known, name);
  if (found == nullptr) {
    throw OntologyError(std::format("the model was not trained with {} {}{}", what, quote(name),
                                    suggestion(name, names_of(known))));
  }
  return *found;
}

void widen_slot(SlotSpec& slot, const SlotSpec& wanted, const Ontology& request, Ontology& wide) {
  slot.repeated |= wanted.repeated;
  slot.rule.span |= wanted.rule.span;
  for (const std::string& pattern : wanted.rule.patterns) {
    if (!contains(slot.rule.patterns, pattern)) {
      slot.rule.patterns.push_back(pattern);
    }
  }
  for (const std::string& wanted_name : wanted.rule.lists) {
    const ValueList* list = find_named(request.lists, wanted_name);
    if (list == nullptr) {
      throw OntologyError("there is no list " + quote(wanted_name));
    }
    if (const std::string name = adopt_list(*list, wide); !contains(slot.rule.lists, name)) {
      slot.rule.lists.push_back(name);
    }
  }
}

/// Those of its lists and slots, added to `names`.
void add_fillable_names(const Ontology& ontology, std::vector<std::string>& names) {
  std::ranges::copy(names_of(ontology.lists), std::back_inserter(names));
  for (const DomainSpec& domain : ontology.domains) {
    for (const IntentSpec& intent : domain.intents) {
      std::ranges::copy(names_of(intent.slots), std::back_inserter(names));
    }
  }
}

/// Gives the slots that are named as `list` is no other values.
void close_slots(const ValueList& list, Ontology& ontology) {
  for (DomainSpec& domain : ontology.domains) {
    for (IntentSpec& intent : domain.intents) {
      if (SlotSpec* slot = find_named(intent.slots, list.name)) {
        slot->rule = {.lists = {list.name}};
      }
    }
  }
}

}  // namespace

std::string adopt_list(ValueList list, Ontology& ontology) {
  while (const ValueList* namesake = find_named(ontology.lists, list.name)) {
    if (*namesake == list) {
      return list.name;
    }
    list.name += '+';
  }
  return ontology.lists.emplace_back(std::move(list)).name;
}

Ontology narrow(const Ontology& ontology, const std::vector<std::string>& filters) {
  // Names may hold dots, so a filter is compared with whole paths and never split.
  std::vector<std::string> paths;
  Ontology narrowed{ontology.lists, {}};
  for (const DomainSpec& domain : ontology.domains) {
    paths.push_back(domain.name);
    DomainSpec kept{domain.name, {}, domain.description};
    for (const IntentSpec& intent : domain.intents) {
      paths.push_back(domain.name + "." + intent.name);
      if (contains(filters, domain.name) || contains(filters, paths.back())) {
        kept.intents.push_back(intent);
      }
    }
    if (!kept.intents.empty()) {
      narrowed.domains.push_back(std::move(kept));
    }
  }
  for (const std::string& filter : filters) {
    if (!contains(paths, filter)) {
      throw OntologyError(std::format("the filter {} names no domain or intent{}", quote(filter),
                                      suggestion(filter, paths)));
    }
  }
  return narrowed;
}

Ontology with_lists(Ontology ontology, const std::vector<ValueList>& lists, const Ontology& model) {
  std::vector<std::string> known;
  add_fillable_names(ontology, known);
  add_fillable_names(model, known);
  for (const ValueList& list : lists) {
    if (!contains(known, list.name)) {
      throw OntologyError(std::format("there is no list or slot {}{}", quote(list.name),
                                      suggestion(list.name, known)));
    }
    if (find_named(ontology.lists, list.name) == nullptr) {
      close_slots(list, ontology);
    }
    find_or_add(ontology.lists, list.name) = list;
  }
  return ontology;
}

Ontology widen(const Ontology& model, const Ontology& request) {
  Ontology wide = model;
  for (const DomainSpec& wanted_domain : request.domains) {
    DomainSpec& domain = counterpart(wide.domains, wanted_domain.name, "the domain");
    for (const IntentSpec& wanted_intent : wanted_domain.intents) {
      IntentSpec& intent =
          counterpart(domain.intents, wanted_intent.name, quote(domain.name) + "'s intent");
      for (const SlotSpec& wanted : wanted_intent.slots) {
        SlotSpec& slot = counterpart(intent.slots, wanted.name, quote(intent.name) + "'s slot");
        widen_slot(slot, wanted, request, wide);
      }
    }
  }
  return wide;
}

Ontology grow(const Ontology& model, const Ontology& more) {
  Ontology grown = model;
  for (const DomainSpec& new_domain : more.domains) {
    DomainSpec& domain = find_or_add(grown.domains, new_domain.name);
    for (const IntentSpec& new_intent : new_domain.intents) {
      IntentSpec& intent = find_or_add(domain.intents, new_intent.name);
      for (const SlotSpec& new_slot : new_intent.slots) {
        if (SlotSpec& slot = find_or_add(intent.slots, new_slot.name);
            slot.rule.span || slot.rule == ValueRule{}) {
          widen_slot(slot, new_slot, more, grown);
        }
      }
    }
  }
  return grown;
}

}  // namespace espalier
