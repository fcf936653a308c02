#include "evaluation/nesting.h"

#include <algorithm>

#include "io/unicode.h"

namespace espalier {

Frame without_nested_intents(const Frame& frame) {
  // Words are compared rather than offsets, which other systems' predictions may lack.
  const auto words_of = [](const Slot& slot) { return squeeze(slot.raw.value_or(slot.value)); };
  std::vector<std::string> outer_values;
  const auto is_within_a_value = [&](const Slot& slot) {
    return std::ranges::any_of(outer_values, [words = words_of(slot)](const std::string& outer) {
      return outer.find(words) != std::string::npos;
    });
  };
  Frame outer;
  for (const Domain& domain : frame.domains) {
    for (const Intent& intent : domain.intents) {
      if (outer_values.empty() || !std::ranges::all_of(intent.slots, is_within_a_value)) {
        std::ranges::transform(intent.slots, std::back_inserter(outer_values), words_of);
        outer.append(domain.name, intent);
      }
    }
  }
  return outer;
}

}  // namespace espalier
