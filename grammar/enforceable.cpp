#include "grammar/enforceable.h"

#include <fmt/format.h>
#include <set>

#include "io/limits.h"
#include "io/quoting.h"
#include "ontology/children.h"
#include "ontology/name_index.h"
#include "ontology/summary.h"
#include "ontology/value_types.h"
#include "text/utterance.h"

namespace espalier {
namespace {

bool folds_to_nothing(const std::string& form) {
  return fold(form).empty();
}

void check_slot(const SlotSpec& slot, const ListIndex& lists, const std::string& language,
                EmptyLists empty_lists) {
  bool takes_any = slot.rule.span || !slot.rule.patterns.empty() || !slot.rule.types.empty() ||
                   !slot.rule.children.empty();
  for (const std::string& name : slot.rule.lists) {
    const ValueList* list = lists.find(name);
    if (list == nullptr) {
      throw OntologyError("there is no list " + quote(name));
    }
    for (const ListEntry& entry : list->entries) {
      if (folds_to_nothing(entry.value) || std::ranges::any_of(entry.synonyms, folds_to_nothing)) {
        throw OntologyError("its list holds a blank value or synonym");
      }
      takes_any = true;
    }
  }
  for (const TypeRule& type : slot.rule.types) {
    check_type(type, language);
  }
  if (slot.required && !takes_any && empty_lists == EmptyLists::refused) {
    throw OntologyError("it is required, but its list is empty");
  }
}

}  // namespace

ValueList without_blanks(ValueList list) {
  std::erase_if(list.entries, [](const ListEntry& entry) { return folds_to_nothing(entry.value); });
  for (ListEntry& entry : list.entries) {
    std::erase_if(entry.synonyms, folds_to_nothing);
  }
  return list;
}

void check_enforceable(const Ontology& ontology, EmptyLists empty_lists) {
  base_language(ontology.language);
  if (count_items(ontology) > Limits::ontology_items) {
    throw OntologyError(too_many_items());
  }
  const ListIndex lists(ontology.lists);
  std::set<std::pair<ValueRule, bool>> checked;
  for (const DomainSpec& domain : ontology.domains) {
    for (const IntentSpec& intent : domain.intents) {
      const std::string path = printable(domain.name + "." + intent.name);
      if (std::ssize(intent.slots) > Limits::slots_per_intent) {
        throw OntologyError(fmt::format("{} has {} slots; the limit is {}", path,
                                        intent.slots.size(), Limits::slots_per_intent));
      }
      check_parent_size(intent);
      for (const SlotSpec& slot : intent.slots) {
        try {
          for (const std::string& child : slot.rule.children) {
            if (find_named(domain.intents, child) == nullptr) {
              throw OntologyError("its domain has no intent or group " + quote(child));
            }
          }
          if (checked.emplace(slot.rule, slot.required).second) {
            check_slot(slot, lists, ontology.language, empty_lists);
          }
        } catch (const OntologyError& error) {
          throw OntologyError(
              fmt::format("slot {} of {}: {}", quote(slot.name), path, error.what()));
        }
      }
    }
  }
}

}  // namespace espalier
