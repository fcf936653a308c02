#include "evaluation/expressible.h"

#include <fmt/format.h>
#include <algorithm>
#include <utility>

#include "grammar/each_slot.h"
#include "io/quoting.h"
#include "ontology/narrow.h"

namespace espalier {
namespace {

/// Training makes no use of what the rest are about.
bool is_of_a_label(const Violation& violation) {
  return violation.code != "required_slot" && violation.code != "wrongly_missing" &&
         violation.code != "wrong_resolved" && violation.code != "wrong_candidate";
}

/// Whether `slot` would be right by itself in `intent`, which may be a group.
bool is_sound(const Slot& slot, const Domain& domain, const Intent& intent,
              const std::string& input, const Validator& validator) {
  const auto is_fault = [](const Violation& violation) {
    return is_of_a_label(violation) && violation.code != "group_as_request";
  };
  return std::ranges::none_of(validator.check({{{domain.name, {{intent.name, {slot}}}}}}, input),
                              is_fault);
}

}  // namespace

std::optional<Violation> first_fault(const Record& record, const Validator& validator) {
  for (const Violation& violation : validator.check(record.frame, record.input)) {
    if (is_of_a_label(violation)) {
      return violation;
    }
  }
  return std::nullopt;
}

void resolve_synonyms(Record& record, const Validator& validator) {
  if (!record.defers_to_lists) {
    return;
  }
  for_each_slot(record.frame, [&](const Domain& domain, const Intent& intent, Slot& slot) {
    const SlotSpec* spec = find_slot(validator.ontology(), domain.name, intent.name, slot.name);
    if (spec == nullptr || slot.raw) {
      return;
    }
    const std::vector<std::string> entries =
        validator.values().entries_for(slot.value, validator.values().rule_of(*spec)).values;
    if (!entries.empty() && fold(entries.front()) != fold(slot.value)) {
      Slot listed = slot;
      listed.raw = std::exchange(listed.value, entries.front());
      if (is_sound(listed, domain, intent, record.input, validator)) {
        slot = std::move(listed);
      } else if (record.source == RowSource::from_template && !slot.child) {
        // The template means the entry even where no span can, as with "half" in "two and a half".
        slot = {slot.name, entries.front()};
      }
    }
  });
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

std::optional<Violation> why_unspannable(const Record& record, const Utterance& tokens,
                                         const Validator& validator) {
  std::optional<Violation> fault;
  for_each_slot(record.frame, [&](const Domain& domain, const Intent& intent, const Slot& slot) {
    const SlotSpec* spec = find_slot(validator.ontology(), domain.name, intent.name, slot.name);
    // A flat row is scored by offsets. In any other, an entry may be implied or said otherwise.
    if (!record.flat && spec != nullptr &&
        !validator.values()
             .entries_for(slot.value, validator.values().rule_of(*spec))
             .values.empty()) {
      return;
    }
    const std::string words = tokens.alike(slot.raw.value_or(slot.value)).folded();
    std::vector<TokenSpan> spans = tokens.occurrences(words);
    if (record.flat && slot.offsets) {
      std::erase_if(spans, [&](TokenSpan span) { return span != tokens.covering(*slot.offsets); });
    }
    const auto is_givable = [&](TokenSpan span) {
      return tokens.folded(span) == words && tokens.can_span(span);
    };
    if (!fault && std::ranges::none_of(spans, is_givable)) {
      fault = {"span_cuts_token", fmt::format("slot {}: {} cuts a token or a code",
                                              quote(slot.name), quote(slot.value))};
    }
  });
  return fault;
}

}  // namespace espalier
