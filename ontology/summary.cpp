#include "ontology/summary.h"

#include <fmt/format.h>

#include "io/limits.h"
#include "io/strings.h"
#include "ontology/narrow.h"

namespace espalier {

std::string summarize(const Ontology& ontology) {
  const auto count = [](auto&& items, const char* noun) {
    const auto number = std::ranges::distance(items);
    return fmt::format("{} {}{}", number, noun, number == 1 ? "" : "s");
  };
  const auto of_kind = [&](bool group) {
    return every_intent(ontology) |
           std::views::filter([group](const IntentSpec& intent) { return intent.group == group; });
  };
  std::vector parts = {count(ontology.domains, "domain"), count(of_kind(false), "intent"),
                       count(every_slot(ontology), "slot"), count(ontology.lists, "list")};
  if (std::ranges::any_of(every_intent(ontology), &IntentSpec::group)) {
    parts.insert(parts.begin() + 2, count(of_kind(true), "group"));
  }
  return join(parts, ", ");
}

std::size_t count_items(const Ontology& ontology) {
  std::size_t count = ontology.domains.size() + ontology.lists.size();
  for (const IntentSpec& intent : every_intent(ontology)) {
    count += 1 + intent.slots.size();
  }
  return count;
}

std::string too_many_items() {
  return fmt::format("the ontology is past the limit of {} domains, intents, slots and lists",
                     Limits::ontology_items);
}

}  // namespace espalier
