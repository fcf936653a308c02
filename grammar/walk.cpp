#include "grammar/walk.h"

#include <fmt/format.h>
#include <algorithm>

#include "grammar/each_slot.h"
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

Slot slot_of(const Filling& filling, IntentId intent, bool has_child, const Grammar& grammar,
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
    slot.match = has_child && !field->any_span ? SlotMatch::child : SlotMatch::span;
    // Where any words will do, they become an entry only if that is the likelier.
    if (const Match* match = automaton.find_match(*field, first, last);
        match != nullptr && (!(field->any_span || has_child) || match->probability >= 0.5)) {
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

/// The first of `clauses`, with its children.
Intent intent_of(std::span<const Clause> clauses, const Grammar& grammar,
                 const Utterance& utterance, const SpanTable& spans, const Now& now) {
  const Clause& clause = clauses.front();
  Intent intent{.name = grammar.inventory()[clause.intent].name,
                .missing = grammar.required(clause.intent)};
  intent.slots.reserve(clause.fillings.size());
  for (const Filling& filling : clause.fillings) {
    const std::span<const Clause> child = held_by(filling, clauses);
    Slot& slot = intent.slots.emplace_back(
        slot_of(filling, clause.intent, !child.empty(), grammar, utterance, spans, now));
    if (!child.empty()) {
      slot.child = intent_of(child, grammar, utterance, spans, now);
    }
    std::erase(intent.missing, slot.name);
  }
  share_day(clause, grammar, utterance, spans, now, intent);
  return intent;
}

/// Adds the actions of the first of `clauses`, and of its children.
void spell_tree(std::span<const Clause> clauses, const ActionSpace& actions,
                std::vector<Action>& walk) {
  walk.push_back(actions.of(clauses.front().intent));
  for (const Filling& filling : clauses.front().fillings) {
    walk.push_back(actions.of(filling.slot));
    if (filling.implied) {
      walk.push_back(actions.of(filling.value));
      continue;
    }
    walk.push_back(actions.start(filling.span.first));
    walk.push_back(actions.end(filling.span.last));
    if (const std::span<const Clause> child = held_by(filling, clauses); !child.empty()) {
      walk.push_back(actions.open());
      spell_tree(child, actions, walk);
      walk.push_back(actions.close());
    }
  }
}

/// Spells a frame, and asks the automaton about each action.
class WalkWriter {
 public:
  WalkWriter(const Grammar& grammar, const Utterance& utterance, const SpanTable& spans)
      : grammar_(grammar),
        actions_(grammar.inventory().actions()),
        utterance_(utterance),
        automaton_(grammar.automaton(spans)) {}

  void add(const std::string& domain, const Intent& intent) {
    const IntentId id = grammar_.inventory().find_intent(domain, intent.name);
    if (id == IntentId::none || !take(actions_.of(id))) {
      refuse(fmt::format("intent {} as {}", quote(intent.name),
                         state_.field < 0 ? fmt::format("number {} of a frame", state_.intents + 1)
                                          : "the child of that slot"));
    }
    std::vector<std::pair<Filling, const Slot*>> fillings;
    fillings.reserve(intent.slots.size());
    for (const Slot& slot : intent.slots) {
      fillings.emplace_back(filling_of(slot, id, grammar_, utterance_), &slot);
    }
    std::ranges::sort(fillings);
    for (const auto& [filling, slot] : fillings) {
      if (!take_value(filling) || !end_value(domain, *slot)) {
        refuse(fmt::format("the value of {} in {}", quote(slot->name), quote(intent.name)));
      }
    }
  }

  std::vector<Action> finish() && {
    take(Action::stop);
    return std::move(walk_);
  }

 private:
  bool take(Action action) {
    if (!automaton_.allows(state_, action) || !automaton_.fits(state_, action, Limits::steps)) {
      return false;
    }
    walk_.push_back(action);
    state_ = automaton_.advance(state_, action);
    return true;
  }

  bool take_value(const Filling& filling) {
    return take(actions_.of(filling.slot)) &&
           (filling.implied ? take(actions_.of(filling.value))
                            : take(actions_.start(filling.span.first)) &&
                                  take(actions_.end(filling.span.last)));
  }

  /// With its child, which it may have to have.
  bool end_value(const std::string& domain, const Slot& slot) {
    const bool may_open = state_.nesting == State::Nesting::may_open;
    if (!slot.child) {
      return !may_open ||
             automaton_.allows(state_, state_.depth == 0 ? Action::stop : actions_.close());
    }
    if (!may_open || !take(actions_.open())) {
      return false;
    }
    add(domain, *slot.child);
    return take(actions_.close());
  }

  const Grammar& grammar_;
  const ActionSpace& actions_;
  const Utterance& utterance_;
  Automaton automaton_;
  State state_;
  std::vector<Action> walk_;
};

}  // namespace

std::span<const Clause> held_by(const Filling& filling, std::span<const Clause> clauses) {
  const int depth = clauses.front().depth;
  for (std::size_t at = 1; at < clauses.size() && clauses[at].depth > depth; ++at) {
    if (clauses[at].depth == depth + 1 && clauses[at].holder == filling) {
      return clauses.subspan(at);
    }
  }
  return {};
}

std::vector<Clause> clauses_of(std::span<const Action> walk, const ActionSpace& actions) {
  std::vector<Clause> clauses;
  std::size_t open = 0;
  int depth = 0;
  Filling latest;
  for (const Action action : walk) {
    switch (actions.kind(action)) {
      case ActionKind::stop:
        break;
      case ActionKind::open:
        ++depth;
        break;
      case ActionKind::close:
        for (--depth; clauses[open].depth > depth;) {
          --open;
        }
        break;
      case ActionKind::intent:
        open = clauses.size();
        clauses.push_back({actions.intent(action), {}, depth, depth > 0 ? latest : Filling()});
        break;
      case ActionKind::slot:
        latest = {.slot = actions.slot(action)};
        break;
      case ActionKind::start:
        latest.span.first = actions.token(action);
        break;
      case ActionKind::end:
        latest.span.last = actions.token(action);
        clauses[open].fillings.push_back(latest);
        break;
      case ActionKind::value:
        clauses[open].fillings.push_back({true, {}, latest.slot, actions.value(action)});
        break;
    }
  }
  return clauses;
}

std::vector<Action> linearize(std::vector<Clause> clauses, const ActionSpace& actions) {
  for (Clause& clause : clauses) {
    std::ranges::sort(clause.fillings);
  }
  std::vector<Action> walk;
  for (std::span rest(clauses); !rest.empty(); rest = rest.subspan(first_tree(rest).size())) {
    spell_tree(rest, actions, walk);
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
  for (; !clauses.empty(); clauses = clauses.subspan(first_tree(clauses).size())) {
    frame.append(inventory.domains()[inventory[clauses.front().intent].domain].name,
                 intent_of(clauses, grammar, utterance, spans, now));
  }
  return frame;
}

std::vector<Action> walk_of(const Frame& frame, const Grammar& grammar, const Utterance& utterance,
                            const SpanTable& spans) {
  WalkWriter writer(grammar, utterance, spans);
  for_each_request(
      frame, [&](const Domain& domain, const Intent& intent) { writer.add(domain.name, intent); });
  return std::move(writer).finish();
}

}  // namespace espalier
