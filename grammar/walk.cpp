#include "grammar/walk.h"

#include <fmt/format.h>
#include <algorithm>

#include "io/quoting.h"
#include "io/unicode.h"

namespace espalier {
namespace {

/// Gives `slot`, whose value is the words that were said, what `match` makes of them.
void apply(const Match& match, const SpanTable& spans, const ValueRules& rules, Slot& slot) {
  if (match.kind == MatchKind::pattern) {
    slot.match = SlotMatch::pattern;
    slot.value = nfkc_of_value(slot.value);
  } else if (match.value == ValueId::none) {
    slot.match = SlotMatch::type;
  } else {
    slot.match = match.similar ? SlotMatch::similar : SlotMatch::list;
    slot.confidence = match.similar ? std::optional(match.probability) : std::nullopt;
    slot.value = rules.text_of(match.value, spans);
    if (const std::vector<ValueId> entries = spans.entries_of(match); entries.size() > 1) {
      std::ranges::transform(entries, std::back_inserter(slot.candidates),
                             [&](ValueId value) { return rules.text_of(value, spans); });
    }
  }
}

Slot slot_of(const Filling& filling, IntentId intent, const Grammar& grammar,
             const Utterance& utterance, const SpanTable& spans, const Now& now) {
  const std::string& name = grammar.inventory()[filling.slot].name;
  const ValueRules& rules = grammar.rules();
  if (filling.implied) {
    return {name, rules.text_of(filling.value, spans)};
  }
  const std::string_view said = utterance.text(filling.span);
  Slot slot{name, utterance.value(filling.span), std::nullopt, utterance.offsets(filling.span)};
  slot.match = SlotMatch::span;
  const Automaton automaton = grammar.automaton(spans);
  const Field* field = automaton.find_field(intent, filling.slot);
  const auto [first, last] = filling.span;
  if (field != nullptr) {
    // Where any words will do, they become an entry only if that is the likelier.
    if (const Match* match = automaton.find_match(*field, first, last);
        match != nullptr && (!field->any_span || match->probability >= 0.5)) {
      apply(*match, spans, rules, slot);
    }
    if (const std::vector<TypeRule>& types = rules.types_of(field->rule); !types.empty()) {
      slot.resolved =
          rules.reader().resolve(types, utterance, spans.numbers, spans.typed, filling.span, now);
    }
  }
  if (slot.value != said) {
    slot.raw = said;
  }
  return slot;
}

/// Puts each time of day of `intent` on the day that another of its slots names.
void share_day(const Clause& clause, const Grammar& grammar, const Utterance& utterance,
               const SpanTable& spans, const Now& now, Intent& intent) {
  const auto is_time = [](const Slot& slot) {
    return slot.resolved && slot.resolved->type == ValueType::time;
  };
  if (intent.slots.size() < 2 || std::ranges::none_of(intent.slots, is_time)) {
    return;
  }
  const auto for_each_time = [&](const auto& visit) {
    for (auto slot = intent.slots.begin(); const Filling& filling : clause.fillings) {
      // A day that the calendar lacks is not resolved, and is no less named.
      const Field* field = !filling.implied && (is_time(*slot) || !slot->resolved)
                               ? grammar.automaton(spans).find_field(clause.intent, filling.slot)
                               : nullptr;
      if (field != nullptr && !grammar.rules().types_of(field->rule).empty()) {
        visit(grammar.rules().types_of(field->rule), filling.span, *slot);
      }
      ++slot;
    }
  };
  int times = 0;
  for_each_time([&](const auto& /*types*/, TokenSpan /*span*/, const Slot& /*slot*/) { ++times; });
  if (times < 2) {
    return;
  }
  const ValueReader& reader = grammar.rules().reader();
  SharedDay day;
  for_each_time([&](const auto& types, TokenSpan span, const Slot& /*slot*/) {
    reader.add_day(types, utterance, spans.numbers, span, day);
  });
  if (!day.empty()) {
    for_each_time([&](const auto& types, TokenSpan span, Slot& slot) {
      slot.resolved = reader.resolve(types, utterance, spans.numbers, span, now, day);
    });
  }
}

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
    } else if (const ValueId value = grammar.rules().lookup(field->rule, slot.value);
               value != ValueId::none && number(value) < std::ssize(grammar.inventory().values())) {
      return {true, {}, field->slot, value};
    }
  }
  refuse(fmt::format("{} = {}", quote(slot.name), quote(slot.value)));
}

}  // namespace

std::vector<Clause> clauses_of(std::span<const Action> walk, const ActionSpace& actions) {
  std::vector<Clause> clauses;
  Filling open;
  for (const Action action : walk) {
    switch (actions.kind(action)) {
      case ActionKind::stop:
        break;
      case ActionKind::intent:
        clauses.push_back({actions.intent(action)});
        break;
      case ActionKind::slot:
        open = {.slot = actions.slot(action)};
        break;
      case ActionKind::start:
        open.span.first = actions.token(action);
        break;
      case ActionKind::end:
        open.span.last = actions.token(action);
        clauses.back().fillings.push_back(open);
        break;
      case ActionKind::value:
        clauses.back().fillings.push_back({true, {}, open.slot, actions.value(action)});
        break;
    }
  }
  return clauses;
}

std::vector<Action> linearize(std::vector<Clause> clauses, const ActionSpace& actions) {
  std::vector<Action> walk;
  for (Clause& clause : clauses) {
    walk.push_back(actions.of(clause.intent));
    std::ranges::sort(clause.fillings);
    for (const Filling& filling : clause.fillings) {
      walk.push_back(actions.of(filling.slot));
      if (filling.implied) {
        walk.push_back(actions.of(filling.value));
      } else {
        walk.push_back(actions.start(filling.span.first));
        walk.push_back(actions.end(filling.span.last));
      }
    }
  }
  walk.push_back(Action::stop);
  return walk;
}

Frame frame_of(std::span<const Action> walk, const Grammar& grammar, const Utterance& utterance,
               const SpanTable& spans, const Now& now) {
  return frame_of(clauses_of(walk, grammar.inventory().actions()), grammar, utterance, spans, now);
}

Frame frame_of(std::span<const Clause> clauses, const Grammar& grammar, const Utterance& utterance,
               const SpanTable& spans, const Now& now) {
  const Inventory& inventory = grammar.inventory();
  Frame frame;
  for (const Clause& clause : clauses) {
    const auto& [id, fillings] = clause;
    Intent intent{.name = inventory[id].name, .missing = grammar.required(id)};
    intent.slots.reserve(fillings.size());
    for (const Filling& filling : fillings) {
      intent.slots.push_back(slot_of(filling, id, grammar, utterance, spans, now));
      std::erase(intent.missing, intent.slots.back().name);
    }
    share_day(clause, grammar, utterance, spans, now, intent);
    frame.append(inventory.domains()[inventory[id].domain].name, std::move(intent));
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
    if (!automaton.allows(state, action) || !automaton.fits(state, action, Limits::steps)) {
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
        refuse(fmt::format("intent {} as number {} of a frame", quote(intent.name),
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
          refuse(fmt::format("the value of {} in {}", quote(inventory[filling.slot].name),
                             quote(intent.name)));
        }
      }
    }
  }
  take(Action::stop);
  return walk;
}

}  // namespace espalier
