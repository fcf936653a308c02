#include "evaluation/expressible.h"

#include <algorithm>
#include <utility>

namespace espalier {

std::optional<Violation> first_fault(const Record& record, const Validator& validator) {
  for (const Violation& violation : validator.check(record.frame, record.input)) {
    if (violation.code != "required_slot") {
      return violation;
    }
  }
  return std::nullopt;
}

void resolve_synonyms(Record& record, const Validator& validator) {
  if (!record.defers_to_lists) {
    return;
  }
  for (Domain& domain : record.frame.domains) {
    for (Intent& intent : domain.intents) {
      for (Slot& slot : intent.slots) {
        const auto fault =
            first_fault({record.input, {{{domain.name, {{intent.name, {slot}}}}}}}, validator);
        if (fault && fault->code == "value_not_canonical" && !slot.raw) {
          slot.raw = std::exchange(slot.value, fault->meant.value_or(slot.value));
        }
      }
    }
  }
}

std::optional<Violation> why_inexpressible(const Record& record, const Validator& validator) {
  if (!record.flat) {
    return first_fault(record, validator);
  }
  for (const Domain& domain : record.frame.domains) {
    const auto fault = [&](const Intent& intent, std::vector<Slot> slots) {
      return first_fault({record.input, {{{domain.name, {{intent.name, std::move(slots)}}}}}},
                         validator);
    };
    for (const Intent& giver : domain.intents) {
      if (std::optional<Violation> unknown = fault(giver, {})) {
        return unknown;
      }
      for (const Slot& slot : giver.slots) {
        const auto takes_it = [&](const Intent& taker) { return !fault(taker, {slot}); };
        if (std::ranges::none_of(domain.intents, takes_it)) {
          return fault(giver, {slot});
        }
      }
    }
  }
  return std::nullopt;
}

}  // namespace espalier
