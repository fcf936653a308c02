#pragma once

#include <cstdint>
#include <type_traits>

#include "grammar/clues.h"
#include "grammar/tables.h"
#include "io/limits.h"

// The walks that spell valid frames:
//
//     walk   = intent* STOP
//     intent = INTENT (SLOT START END (OPEN intent CLOSE)?)* (SLOT VALUE)*
//
// Within an intent, copied values come in increasing (start, end, slot) order and implied ones in
// increasing (slot, value) order. A child's spans are within its slot's. A SLOT is legal only if a
// value can follow it, so no state is a dead end. Training and every back end share this one
// source.
namespace espalier {

/// An intent that waits for its child to close.
struct Parent {
  std::uint64_t used = 0;
  std::uint64_t hash = 0;
  std::int16_t intent = 0;
  // The slot that holds the child, and its span.
  std::int16_t field = 0;
  std::int16_t first = 0;
  std::int16_t last = 0;
};
static_assert(Limits::slots_per_parent <= 64 && Limits::ontology_items <= INT16_MAX);

struct State {
  /// How far the latest value has got with a child.
  enum class Nesting : std::int32_t { none, may_open, opened };

  /// One bit for each field of the open intent that has a value.
  std::uint64_t used[Limits::slots_per_intent / 64] = {};
  /// Of the frame so far, or within a child, of that. It ignores where values were said and their
  /// order within an intent.
  std::uint64_t hash = 0;

  IntentId intent = IntentId::none;
  /// The open slot, as an index among the intent's fields, or -1.
  std::int32_t field = -1;
  /// The open span's first token, or -1.
  std::int32_t start = -1;

  // The intent's latest value, which the next must come after.
  std::int32_t last_start = 0;
  std::int32_t last_end = 0;
  std::int32_t last_field = -1;
  ValueId last_implied = ValueId::none;
  Nesting nesting = Nesting::none;

  /// The token that was pointed at last, in any intent, or -1. A child starts just before its
  /// slot's span, and leaves it at the end of that.
  std::int32_t cursor = -1;
  std::int32_t steps = 0;
  /// Children are not counted.
  std::int32_t intents = 0;

  /// So many `parents` are waiting, outermost first.
  std::int32_t depth = 0;
  Parent parents[Limits::tree_depth - 1] = {};
};
static_assert(std::is_trivially_copyable_v<State>);

/// A grammar applied to one utterance.
struct Automaton {
  GrammarView grammar;
  SpanView spans;

  /// Calls `visit` with each action that can follow `state`, in increasing order.
  template <typename Visit>
  ESPALIER_HOST_DEVICE void legal(const State& state, const Visit& visit) const {
    if (state.field < 0) {
      legal_between_slots(state, false, visit);
    } else if (state.nesting == State::Nesting::opened) {
      for (RowRange rest = open_field(state).children; rest.first < rest.past; ++rest.first) {
        visit(grammar.actions.of(grammar.children[rest.first]));
      }
    } else if (state.start < 0) {
      legal_implied(state, visit);
      legal_starts(state, visit);
    } else {
      legal_ends(state, visit);
    }
  }

  /// The same for the actions that a softmax runs over. Beside the legal ones, those are a child's
  /// required slots that have no value left. Any words will do for a child, so one with nothing in
  /// it would otherwise be certain to close, and could explain away whatever a model did not know.
  template <typename Visit>
  ESPALIER_HOST_DEVICE void scored(const State& state, const Visit& visit) const {
    if (state.field < 0) {
      legal_between_slots(state, state.depth > 0, visit);
    } else {
      legal(state, visit);
    }
  }

  /// Whether `legal` would give `action`.
  ESPALIER_HOST_DEVICE bool allows(const State& state, Action action) const {
    bool found = false;
    legal(state, [&](Action offered) { found |= offered == action; });
    return found;
  }

  /// The state after `action`, which must be legal.
  ESPALIER_HOST_DEVICE State advance(State state, Action action) const {
    const ActionSpace& actions = grammar.actions;
    const bool is_opened = state.nesting == State::Nesting::opened;
    state.nesting = State::Nesting::none;
    ++state.steps;
    switch (actions.kind(action)) {
      case ActionKind::stop:
        break;
      case ActionKind::intent:
        if (is_opened) {
          push_parent(state);
        } else {
          ++state.intents;
        }
        begin_intent(state, action);
        break;
      case ActionKind::open:
        state.nesting = State::Nesting::opened;
        state.field = state.last_field;
        state.cursor = state.last_start - 1;
        break;
      case ActionKind::close:
        pop_parent(state);
        break;
      case ActionKind::slot:
        do {
          ++state.field;
        } while (open_field(state).slot != actions.slot(action));
        break;
      case ActionKind::start:
        state.start = state.cursor = actions.token(action);
        break;
      case ActionKind::end:
        state.last_start = state.start;
        state.last_end = state.cursor = actions.token(action);
        if (can_nest(state, open_field(state))) {
          state.nesting = State::Nesting::may_open;
        }
        close_slot(state, span_hash(open_field(state), state.last_start, state.last_end));
        break;
      case ActionKind::value:
        state.last_implied = actions.value(action);
        close_slot(state, number(state.last_implied));
        break;
    }
    return state;
  }

  /// Whether the walk can still close within `max_steps` and the limit on intents after `action`.
  ESPALIER_HOST_DEVICE bool fits(const State& state, Action action, int max_steps) const {
    // Each parent's CLOSE, and STOP.
    const int spare = max_steps - state.steps - state.depth - 1;
    switch (grammar.actions.kind(action)) {
      case ActionKind::intent:
        return state.nesting == State::Nesting::opened ||
               (spare >= 1 && state.intents < Limits::intents_per_frame);
      case ActionKind::open:
        return spare >= child_steps;
      case ActionKind::slot: {
        const Field& field = *find_field(state.intent, grammar.actions.slot(action));
        return spare >= span_steps + (!field.any_span && can_nest(state, field) ? child_steps : 0);
      }
      default:
        return true;
    }
  }

  /// Whether every action fits.
  ESPALIER_HOST_DEVICE static bool all_fit(const State& state, int max_steps) {
    return state.steps + state.depth + span_steps + child_steps < max_steps &&
           state.intents < Limits::intents_per_frame;
  }

  ESPALIER_HOST_DEVICE const Field& open_field(const State& state) const {
    return field_at(state, state.field);
  }

  /// The match of exactly these tokens by a list, a pattern or a type, or null.
  ESPALIER_HOST_DEVICE const Match* find_match(const Field& field, int first, int last) const {
    const RowRange rest = matches_from(field, {first, last});
    const Match* match = rest.first < rest.past ? spans.matches + rest.first : nullptr;
    return match != nullptr && match->first == first && match->last == last ? match : nullptr;
  }

  /// Whether `field` takes tokens `first` to `last` as they are, with no child.
  ESPALIER_HOST_DEVICE bool takes(const Field& field, int first, int last) const {
    return field.any_span ? is_edge(first) && is_edge(last + 1)
                          : find_match(field, first, last) != nullptr;
  }

  /// The clue for `action` while `field` is open. `start` is the open span's first token, if any.
  ESPALIER_HOST_DEVICE Clue clue(const Field& field, int start, Action action) const {
    const ActionKind edge = grammar.actions.kind(action);
    const int token = grammar.actions.token(action);
    const Match* best = edge == ActionKind::end ? find_match(field, start, token) : nullptr;
    if (edge == ActionKind::start) {
      RowRange rest = matches_from(field, {token, token});
      for (; rest.first < rest.past && spans.matches[rest.first].first == token; ++rest.first) {
        // The matches that start here grow longer, and a longest one beats any other.
        const Match* match = spans.matches + rest.first;
        const bool keeps_lead = best != nullptr && best->longest && !match->longest;
        best = keeps_lead ? best : match;
      }
    }
    return best == nullptr ? Clue::none : clue_of(best->kind, best->longest, edge);
  }

  /// The clue for `action`, which is legal in `state`.
  ESPALIER_HOST_DEVICE Clue clue(const State& state, Action action) const {
    return state.field < 0 ? Clue::none : clue(open_field(state), state.start, action);
  }

  /// The field of `intent` for `slot`, or null.
  ESPALIER_HOST_DEVICE const Field* find_field(IntentId intent, SlotId slot) const {
    for (RowRange rest = grammar.intents[number(intent)].fields; rest.first < rest.past;
         ++rest.first) {
      if (grammar.fields[rest.first].slot == slot) {
        return grammar.fields + rest.first;
      }
    }
    return nullptr;
  }

  ESPALIER_HOST_DEVICE bool holds(const Field& field, IntentId child) const {
    bool found = false;
    for (RowRange rest = field.children; rest.first < rest.past; ++rest.first) {
      found |= grammar.children[rest.first] == child;
    }
    return found;
  }

 private:
  /// SLOT START END, and OPEN INTENT CLOSE.
  static constexpr int span_steps = 3;
  static constexpr int child_steps = 3;

  /// The least span that may come next. It may end past the utterance.
  struct Floor {
    std::int32_t first;
    std::int32_t last;
  };

  /// The finaliser of SplitMix64.
  ESPALIER_HOST_DEVICE static std::uint64_t mix(std::uint64_t x) {
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
    x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
    return x ^ (x >> 31);
  }

  ESPALIER_HOST_DEVICE const Field& field_at(const State& state, int index) const {
    return grammar.fields[grammar.intents[number(state.intent)].fields.first + index];
  }

  /// The token past the last that the open intent's spans may have.
  ESPALIER_HOST_DEVICE int ceiling_of(const State& state) const {
    return state.depth == 0 ? spans.tokens : state.parents[state.depth - 1].last + 1;
  }

  ESPALIER_HOST_DEVICE static bool can_nest(const State& state, const Field& field) {
    return field.has_children() && state.depth + 1 < Limits::tree_depth;
  }

  /// Any words will do for a child.
  ESPALIER_HOST_DEVICE static bool takes_any_span(const State& state, const Field& field) {
    return field.any_span || can_nest(state, field);
  }

  ESPALIER_HOST_DEVICE Floor floor_of(const State& state, int index) const {
    if (state.last_implied != ValueId::none) {
      return {spans.tokens, spans.tokens};
    }
    return {state.last_start, state.last_end + (index > state.last_field ? 0 : 1)};
  }

  ESPALIER_HOST_DEVICE int first_free_start(Floor floor, int ceiling) const {
    int token = floor.first + (floor.last < ceiling ? 0 : 1);
    while (!is_edge(token)) {
      ++token;
    }
    return token;
  }

  /// Whether a span may start at `token`, or end just before it. Every match's edges are such.
  ESPALIER_HOST_DEVICE bool is_edge(int token) const {
    return token >= spans.tokens || !spans.token_rows[token].glued;
  }

  ESPALIER_HOST_DEVICE RowRange matches_from(const Field& field, Floor floor) const {
    RowRange rest = spans.rules[field.rule];
    for (std::int32_t high = rest.past; rest.first < high;) {
      const std::int32_t middle = (rest.first + high) / 2;
      const Match& match = spans.matches[middle];
      if (match.first < floor.first || (match.first == floor.first && match.last < floor.last)) {
        rest.first = middle + 1;
      } else {
        high = middle;
      }
    }
    return rest;
  }

  /// `rest`, from its first match that ends below `ceiling`.
  ESPALIER_HOST_DEVICE RowRange below(RowRange rest, int ceiling) const {
    while (rest.first < rest.past && spans.matches[rest.first].last >= ceiling) {
      ++rest.first;
    }
    return rest;
  }

  ESPALIER_HOST_DEVICE RowRange implied_left(const State& state, int index) const {
    RowRange rest = field_at(state, index).implied;
    if (state.last_implied != ValueId::none && index <= state.last_field) {
      while (rest.first < rest.past &&
             (index < state.last_field || grammar.implied[rest.first] <= state.last_implied)) {
        ++rest.first;
      }
    }
    return rest;
  }

  ESPALIER_HOST_DEVICE static bool is_used(const State& state, int index) {
    return ((state.used[index / 64] >> (index % 64)) & 1) != 0;
  }

  ESPALIER_HOST_DEVICE bool can_open(const State& state, int index) const {
    const Field& field = field_at(state, index);
    if (!field.repeated && is_used(state, index)) {
      return false;
    }
    const Floor floor = floor_of(state, index);
    const int ceiling = ceiling_of(state);
    if (takes_any_span(state, field) && first_free_start(floor, ceiling) < ceiling) {
      return true;
    }
    const RowRange matches = below(matches_from(field, floor), ceiling);
    const RowRange implied = implied_left(state, index);
    return matches.first < matches.past || implied.first < implied.past;
  }

  template <typename Visit>
  ESPALIER_HOST_DEVICE void legal_between_slots(const State& state, bool with_required,
                                                const Visit& visit) const {
    const ActionSpace& actions = grammar.actions;
    const bool may_open = state.nesting == State::Nesting::may_open;
    if (may_open && !takes(field_at(state, state.last_field), state.last_start, state.last_end)) {
      visit(actions.open());
      return;
    }
    if (state.depth == 0) {
      visit(Action::stop);
    }
    if (may_open) {
      visit(actions.open());
    }
    if (state.depth > 0) {
      visit(actions.close());
    }
    const int requests = state.depth == 0 ? actions.first_slot - actions.first_intent : 0;
    for (int intent = 0; intent < requests; ++intent) {
      if (grammar.intents[intent].allowed) {
        visit(actions.of(IntentId{intent}));
      }
    }
    if (state.intent == IntentId::none) {
      return;
    }
    const RowRange fields = grammar.intents[number(state.intent)].fields;
    for (int index = 0; index < fields.past - fields.first; ++index) {
      if (can_open(state, index) ||
          (with_required && field_at(state, index).required && !is_used(state, index))) {
        visit(actions.of(field_at(state, index).slot));
      }
    }
  }

  template <typename Visit>
  ESPALIER_HOST_DEVICE void legal_implied(const State& state, const Visit& visit) const {
    for (RowRange rest = implied_left(state, state.field); rest.first < rest.past; ++rest.first) {
      visit(grammar.actions.of(grammar.implied[rest.first]));
    }
  }

  template <typename Visit>
  ESPALIER_HOST_DEVICE void legal_starts(const State& state, const Visit& visit) const {
    const Field& field = open_field(state);
    const Floor floor = floor_of(state, state.field);
    const int ceiling = ceiling_of(state);
    if (takes_any_span(state, field)) {
      for (int token = first_free_start(floor, ceiling); token < ceiling; ++token) {
        if (is_edge(token)) {
          visit(grammar.actions.start(token));
        }
      }
      return;
    }
    int visited = -1;
    for (RowRange rest = matches_from(field, floor); rest.first < rest.past; ++rest.first) {
      if (const Match& match = spans.matches[rest.first];
          match.first != visited && match.last < ceiling) {
        visit(grammar.actions.start(match.first));
        visited = match.first;
      }
    }
  }

  template <typename Visit>
  ESPALIER_HOST_DEVICE void legal_ends(const State& state, const Visit& visit) const {
    const Field& field = open_field(state);
    Floor floor = floor_of(state, state.field);
    if (state.start != floor.first) {
      floor = {state.start, state.start};
    }
    const int ceiling = ceiling_of(state);
    if (takes_any_span(state, field)) {
      for (int token = floor.last; token < ceiling; ++token) {
        if (is_edge(token + 1)) {
          visit(grammar.actions.end(token));
        }
      }
      return;
    }
    RowRange rest = matches_from(field, floor);
    for (; rest.first < rest.past && spans.matches[rest.first].first == state.start; ++rest.first) {
      if (const int token = spans.matches[rest.first].last; token < ceiling) {
        visit(grammar.actions.end(token));
      }
    }
  }

  /// A listed value hashes alike whether it was said, said as a synonym, or implied.
  ESPALIER_HOST_DEVICE std::uint64_t span_hash(const Field& field, int first, int last) const {
    const Match* match = find_match(field, first, last);
    if (match != nullptr && match->value != ValueId::none) {
      return number(match->value);
    }
    std::uint64_t hash = 0;
    for (int token = first; token <= last; ++token) {
      hash = mix(hash + spans.token_rows[token].hash);
    }
    return hash;
  }

  ESPALIER_HOST_DEVICE void begin_intent(State& state, Action action) const {
    for (std::uint64_t& bits : state.used) {
      bits = 0;
    }
    state.hash = mix(state.hash + number(action));
    state.intent = grammar.actions.intent(action);
    state.field = state.last_field = -1;
    state.last_start = state.last_end = state.depth == 0 ? 0 : state.parents[state.depth - 1].first;
    state.last_implied = ValueId::none;
  }

  ESPALIER_HOST_DEVICE static void push_parent(State& state) {
    state.parents[state.depth++] = {state.used[0],
                                    state.hash,
                                    static_cast<std::int16_t>(state.intent),
                                    static_cast<std::int16_t>(state.field),
                                    static_cast<std::int16_t>(state.last_start),
                                    static_cast<std::int16_t>(state.last_end)};
    state.hash = 0;
  }

  ESPALIER_HOST_DEVICE void pop_parent(State& state) const {
    const Parent& parent = state.parents[--state.depth];
    state.used[0] = parent.used;
    state.intent = IntentId{parent.intent};
    state.last_field = parent.field;
    state.last_start = parent.first;
    state.last_end = state.cursor = parent.last;
    state.last_implied = ValueId::none;
    const std::uint64_t words = span_hash(field_at(state, parent.field), parent.first, parent.last);
    state.hash = parent.hash + mix(mix(state.hash + parent.field) + words);
  }

  ESPALIER_HOST_DEVICE static void close_slot(State& state, std::uint64_t value_hash) {
    state.hash += mix(mix(state.field + 1) + value_hash);
    state.used[state.field / 64] |= std::uint64_t{1} << (state.field % 64);
    state.last_field = state.field;
    state.field = -1;
    state.start = -1;
  }
};

}  // namespace espalier
