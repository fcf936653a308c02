#include "grammar/walk.h"

#include <algorithm>
#include <format>

#include "ontology/names.h"
#include "text/unicode.h"

namespace espalier {
namespace {

Slot copied_slot(const Field& field, TokenSpan span, const Match* match, const Grammar& grammar,
                 const Utterance& utterance) {
  const std::string said(utterance.text(span));
  Slot slot{grammar.inventory()[field.slot].name, said, std::nullopt, utterance.offsets(span)};
  if (match != nullptr) {
    slot.value = match->value == ValueId::none ? nfkc(said) : grammar.rules()[match->value];
  }
  if (slot.value != said) {
    slot.raw = said;
  }
  return slot;
}

/// One slot's part of a walk. Its members are in the order that the automaton sorts by.
struct Filling {
  bool implied = false;
  TokenSpan span;
  SlotId slot = SlotId::none;
  ValueId value = ValueId::none;

  auto operator<=>(const Filling&) const = default;
};

[[noreturn]] void refuse(const std::string& what) {
  throw InputError("inexpressible", "the grammar cannot express " + what);
}

Filling filling_of(const Slot& slot, IntentId intent, const Grammar& grammar,
                   const Utterance& utterance) {
  if (const Field* field = grammar.find_field(intent, slot.name)) {
    if (slot.offsets) {
      if (const auto span = utterance.covering(*slot.offsets)) {
        return {false, *span, field->slot};
      }
    } else if (const ValueId value = grammar.rules().lookup(field->rule, fold(slot.value));
               value != ValueId::none && number(value) < std::ssize(grammar.inventory().values())) {
      return {true, {}, field->slot, value};
    }
  }
  refuse(std::format("{} = {}", quote(slot.name), quote(slot.value)));
}

}  // namespace

Frame frame_of(std::span<const Action> walk, const Grammar& grammar, const Utterance& utterance,
               const SpanTable& spans) {
  const Inventory& inventory = grammar.inventory();
  const ActionSpace& actions = inventory.actions();
  const Automaton automaton = grammar.automaton(spans);
  Frame frame;
  const auto fill = [&](Slot slot) {
    Intent& intent = frame.domains.back().intents.back();
    std::erase(intent.missing, slot.name);
    intent.slots.push_back(std::move(slot));
  };
  State state;
  for (const Action action : walk) {
    const ActionKind kind = actions.kind(action);
    if (kind == ActionKind::intent) {
      const IntentId id = actions.intent(action);
      frame.append(inventory.domains()[inventory[id].domain].name,
                   {.name = inventory[id].name, .missing = grammar.required(id)});
    } else if (kind == ActionKind::value) {
      fill({inventory[automaton.open_field(state).slot].name,
            grammar.rules()[actions.value(action)]});
    } else if (kind == ActionKind::end) {
      const Field& field = automaton.open_field(state);
      const TokenSpan span{state.start, actions.token(action)};
      const Match* match = automaton.find_match(field, span.first, span.last);
      fill(copied_slot(field, span, match, grammar, utterance));
    }
    state = automaton.advance(state, action);
  }
  return frame;
}

std::vector<Action> walk_of(const Frame& frame, const Grammar& grammar, const Utterance& utterance,
                            const SpanTable& spans) {
  const Inventory& inventory = grammar.inventory();
  const ActionSpace& actions = inventory.actions();
  const Automaton automaton = grammar.automaton(spans);
  std::vector<Action> walk;
  State state;
  const auto take = [&](Action action) {
    bool legal = false;
    automaton.legal(state, [&](Action offered) { legal |= offered == action; });
    if (!legal || !automaton.fits(state, action, limits::steps)) {
      return false;
    }
    walk.push_back(action);
    state = automaton.advance(state, action);
    return true;
  };
  const auto take_value = [&](const Filling& filling) {
    return filling.implied
               ? take(actions.of(filling.value))
               : take(actions.start(filling.span.first)) && take(actions.end(filling.span.last));
  };

  for (const Domain& domain : frame.domains) {
    for (const Intent& intent : domain.intents) {
      const IntentId id = inventory.find_intent(domain.name, intent.name);
      if (id == IntentId::none || !take(actions.of(id))) {
        refuse(std::format("intent {} as number {} of a frame", quote(intent.name),
                           state.intents + 1));
      }
      std::vector<Filling> fillings;
      fillings.reserve(intent.slots.size());
      for (const Slot& slot : intent.slots) {
        fillings.push_back(filling_of(slot, id, grammar, utterance));
      }
      std::ranges::sort(fillings);
      for (const Filling& filling : fillings) {
        if (!take(actions.of(filling.slot)) || !take_value(filling)) {
          refuse(std::format("the value of {} in {}", quote(inventory[filling.slot].name),
                             quote(intent.name)));
        }
      }
    }
  }
  take(Action::stop);
  return walk;
}

}  // namespace espalier
