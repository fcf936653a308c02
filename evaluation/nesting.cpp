#include "evaluation/nesting.h"

#include <algorithm>

#include "grammar/each_slot.h"
#include "text/utterance.h"

namespace espalier {
namespace {

/// Other systems' predictions may lack offsets, so then whole tokens are compared.
bool is_within(const Slot& inner, const Slot& outer) {
  if (inner.offsets && outer.offsets) {
    return outer.offsets->start <= inner.offsets->start && inner.offsets->end <= outer.offsets->end;
  }
  const auto tokens_of = [](const Slot& slot) {
    const Utterance words(slot.raw.value_or(slot.value));
    std::string tokens = " ";
    for (int at = 0; at < words.size(); ++at) {
      tokens.append(words.folded({at, at})) += ' ';
    }
    return tokens;
  };
  return tokens_of(outer).find(tokens_of(inner)) != std::string::npos;
}

Frame as_siblings(const Frame& frame) {
  Frame flat;
  for_each_intent(frame, [&](const Domain& domain, Intent intent) {
    for (Slot& slot : intent.slots) {
      slot.child = {};
    }
    flat.append(domain.name, std::move(intent));
  });
  return flat;
}

Frame without_nested_intents(const Frame& frame) {
  std::vector<Slot> outer_slots;
  const auto is_within_a_value = [&](const Slot& slot) {
    return std::ranges::any_of(outer_slots,
                               [&](const Slot& outer) { return is_within(slot, outer); });
  };
  Frame outer;
  for (const Domain& domain : frame.domains) {
    for (const Intent& intent : domain.intents) {
      if (outer_slots.empty() || !std::ranges::all_of(intent.slots, is_within_a_value)) {
        std::ranges::copy(intent.slots, std::back_inserter(outer_slots));
        outer.append(domain.name, intent);
      }
    }
  }
  return outer;
}

}  // namespace

Frame with_nested(Nested nested, Frame frame) {
  if (nested == Nested::drop) {
    for_each_slot(frame, [](const Domain&, const Intent&, Slot& slot) { slot.child = {}; });
  }
  return nested == Nested::siblings ? as_siblings(frame) : std::move(frame);
}

Frame as_scored(Nested nested, Frame frame) {
  frame = with_nested(nested, std::move(frame));
  return nested == Nested::drop ? without_nested_intents(frame) : std::move(frame);
}

}  // namespace espalier
