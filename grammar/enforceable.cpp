#include "grammar/enforceable.h"

#include <fmt/format.h>
#include <set>

#include "io/limits.h"
#include "io/quoting.h"
#include "ontology/name_index.h"
#include "ontology/summary.h"
#include "text/utterance.h"
#include "text/vocabulary.h"

namespace espalier {
namespace {

void check_form(const std::string& form, const std::string& value,
                TextMap<std::string_view>& meanings) {
  const std::string folded = fold(form);
  if (folded.empty()) {
    throw OntologyError("its list holds a blank value or synonym");
  }
  const std::string_view known = meanings.emplace(folded, value).first->second;
  if (known.data() != value.data() && known != value) {
    throw OntologyError(
        fmt::format("{} would mean both {} and {}", quote(form), quote(known), quote(value)));
  }
}

void check_slot(const SlotSpec& slot, const ListIndex& lists) {
  TextMap<std::string_view> meanings;
  for (const std::string& name : slot.rule.lists) {
    const ValueList* list = lists.find(name);
    if (list == nullptr) {
      throw OntologyError("there is no list " + quote(name));
    }
    for (const ListEntry& entry : list->entries) {
      check_form(entry.value, entry.value, meanings);
      for (const std::string& synonym : entry.synonyms) {
        check_form(synonym, entry.value, meanings);
      }
    }
  }
  if (slot.required && !slot.rule.span && slot.rule.patterns.empty() && meanings.empty()) {
    throw OntologyError("it is required, but its list is empty");
  }
}

}  // namespace

void check_enforceable(const Ontology& ontology) {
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
      for (const SlotSpec& slot : intent.slots) {
        try {
          if (checked.emplace(slot.rule, slot.required).second) {
            check_slot(slot, lists);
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
