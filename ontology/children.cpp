#include "ontology/children.h"

#include <fmt/format.h>

#include "io/limits.h"
#include "io/quoting.h"
#include "ontology/narrow.h"

namespace espalier {
namespace {

bool may_hold_a_child(const SlotSpec& slot) {
  return !slot.rule.children.empty();
}

}  // namespace

bool has_children(const Ontology& ontology) {
  return std::ranges::any_of(every_slot(ontology), may_hold_a_child);
}

std::set<std::string> descendants_of(std::vector<const IntentSpec*> parents,
                                     const DomainSpec& domain) {
  std::set<std::string> names;
  while (!parents.empty()) {
    const IntentSpec& parent = *parents.back();
    parents.pop_back();
    for (const SlotSpec& slot : parent.slots) {
      for (const std::string& name : slot.rule.children) {
        if (names.insert(name).second) {
          parents.push_back(find_named(domain.intents, name));
        }
      }
    }
  }
  return names;
}

void check_parent_size(const IntentSpec& intent) {
  if (std::ssize(intent.slots) > Limits::slots_per_parent &&
      std::ranges::any_of(intent.slots, may_hold_a_child)) {
    throw OntologyError(
        fmt::format("{} has {} slots; where one may hold an intent or a group, the limit is {}",
                    quote(intent.name), intent.slots.size(), Limits::slots_per_parent));
  }
}

void check_taggable(const Ontology& ontology, const std::string& encoder) {
  for (const IntentSpec& intent : every_intent(ontology)) {
    for (const SlotSpec& slot : intent.slots) {
      if (!intent.group && may_hold_a_child(slot) && !slot.rule.takes_words()) {
        throw OntologyError(fmt::format(
            "slot {} of {} takes nothing but an intent or a group, and the tagger {} fills slots "
            "with words alone; add `| span` to its rule, or use the encoder birgat",
            quote(slot.name), quote(intent.name), encoder));
      }
    }
  }
}

}  // namespace espalier
