#include "ontology/summary.h"

#include <format>

#include "ontology/names.h"

namespace espalier {

std::string summarize(const Ontology& ontology) {
  std::size_t intents = 0;
  std::size_t slots = 0;
  for (const DomainSpec& domain : ontology.domains) {
    intents += domain.intents.size();
    for (const IntentSpec& intent : domain.intents) {
      slots += intent.slots.size();
    }
  }
  const auto count = [](std::size_t number, const char* noun) {
    return std::format("{} {}{}", number, noun, number == 1 ? "" : "s");
  };
  return join({count(ontology.domains.size(), "domain"), count(intents, "intent"),
               count(slots, "slot"), count(ontology.lists.size(), "list")},
              ", ");
}

}  // namespace espalier
