#include "ontology/summary.h"

#include <fmt/format.h>

#include "io/limits.h"
#include "io/strings.h"

namespace espalier {
namespace {

struct Counts {
  std::size_t intents = 0;
  std::size_t slots = 0;
};

Counts counts_of(const Ontology& ontology) {
  Counts counts;
  for (const DomainSpec& domain : ontology.domains) {
    counts.intents += domain.intents.size();
    for (const IntentSpec& intent : domain.intents) {
      counts.slots += intent.slots.size();
    }
  }
  return counts;
}

}  // namespace

std::string summarize(const Ontology& ontology) {
  const auto [intents, slots] = counts_of(ontology);
  const auto count = [](std::size_t number, const char* noun) {
    return fmt::format("{} {}{}", number, noun, number == 1 ? "" : "s");
  };
  return join({count(ontology.domains.size(), "domain"), count(intents, "intent"),
               count(slots, "slot"), count(ontology.lists.size(), "list")},
              ", ");
}

std::size_t count_items(const Ontology& ontology) {
  const auto [intents, slots] = counts_of(ontology);
  return ontology.domains.size() + intents + slots + ontology.lists.size();
}

std::string too_many_items() {
  return fmt::format("the ontology is past the limit of {} domains, intents, slots and lists",
                     Limits::ontology_items);
}

}  // namespace espalier
