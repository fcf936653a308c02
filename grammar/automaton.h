#pragma once

#include <cstdint>
#include <type_traits>

#include "grammar/clues.h"
#include "grammar/tables.h"
#include "io/limits.h"

// The walks that spell valid frames:
//
//     walk = (INTENT (SLOT START END)* (SLOT VALUE)*)* STOP
//
// Within an intent, copied values come in increasing (start, end, slot) order and implied ones in
// increasing (slot, value) order. A SLOT is legal only if a value can follow it, so no state is a
// dead end. Training and every back end share this one source.
namespace espalier {

struct State {
  /// One bit for each field of the open intent that has a value.
  std::uint64_t used[Limits::slots_per_intent / 64] = {};
  /// Of the frame so far. It ignores where values were said and their order within an intent.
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

  /// The token that was pointed at last, in any intent, or -1.
  std::int32_t cursor = -1;
  std::int32_t steps = 0;
  std::int32_t intents = 0;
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
      legal_between_slots(state, visit);
    } else if (state.start < 0) {
      legal_implied(state, visit);
      legal_starts(state, visit);
    } else {
      legal_ends(state, visit);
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
    ++state.steps;
    switch (actions.kind(action)) {
      case ActionKind::stop:
        break;
      case ActionKind::intent:
        return State{.hash = mix(state.hash + number(action)),
                     .intent = actions.intent(action),
                     .cursor = state.cursor,
                     .steps = state.steps,
                     .intents = state.intents + 1};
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
    switch (grammar.actions.kind(action)) {
      case ActionKind::intent:  // INTENT STOP
        return state.steps + 2 <= max_steps && state.intents < Limits::intents_per_frame;
      case ActionKind::slot:  // SLOT START END STOP
        return state.steps + 4 <= max_steps;
      default:
        return true;
    }
  }

  /// Whether every action fits.
  ESPALIER_HOST_DEVICE static bool all_fit(const State& state, int max_steps) {
    return state.steps + 4 <= max_steps && state.intents < Limits::intents_per_frame;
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

  /// Whether `field` takes tokens `first` to `last`, by any of its rules.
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

 private:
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

  ESPALIER_HOST_DEVICE Floor floor_of(const State& state, int index) const {
    if (state.last_implied != ValueId::none) {
      return {spans.tokens, spans.tokens};
    }
    return {state.last_start, state.last_end + (index > state.last_field ? 0 : 1)};
  }

  ESPALIER_HOST_DEVICE int first_free_start(Floor floor) const {
    int token = floor.first + (floor.last < spans.tokens ? 0 : 1);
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

  ESPALIER_HOST_DEVICE bool can_open(const State& state, int index) const {
    const Field& field = field_at(state, index);
    if (!field.repeated && ((state.used[index / 64] >> (index % 64)) & 1) != 0) {
      return false;
    }
    const Floor floor = floor_of(state, index);
    if (field.any_span && first_free_start(floor) < spans.tokens) {
      return true;
    }
    const RowRange matches = matches_from(field, floor);
    const RowRange implied = implied_left(state, index);
    return matches.first < matches.past || implied.first < implied.past;
  }

  template <typename Visit>
  ESPALIER_HOST_DEVICE void legal_between_slots(const State& state, const Visit& visit) const {
    const ActionSpace& actions = grammar.actions;
    visit(Action::stop);
    for (int intent = 0; intent < actions.first_slot - actions.first_intent; ++intent) {
      if (grammar.intents[intent].allowed) {
        visit(actions.of(IntentId{intent}));
      }
    }
    if (state.intent == IntentId::none) {
      return;
    }
    const RowRange fields = grammar.intents[number(state.intent)].fields;
    for (int index = 0; index < fields.past - fields.first; ++index) {
      if (can_open(state, index)) {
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
    if (field.any_span) {
      for (int token = first_free_start(floor); token < spans.tokens; ++token) {
        if (is_edge(token)) {
          visit(grammar.actions.start(token));
        }
      }
      return;
    }
    int visited = -1;
    for (RowRange rest = matches_from(field, floor); rest.first < rest.past; ++rest.first) {
      if (const int token = spans.matches[rest.first].first; token != visited) {
        visit(grammar.actions.start(token));
        visited = token;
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
    if (field.any_span) {
      for (int token = floor.last; token < spans.tokens; ++token) {
        if (is_edge(token + 1)) {
          visit(grammar.actions.end(token));
        }
      }
      return;
    }
    RowRange rest = matches_from(field, floor);
    for (; rest.first < rest.past && spans.matches[rest.first].first == state.start; ++rest.first) {
      visit(grammar.actions.end(spans.matches[rest.first].last));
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

  ESPALIER_HOST_DEVICE static void close_slot(State& state, std::uint64_t value_hash) {
    state.hash += mix(mix(state.field + 1) + value_hash);
    state.used[state.field / 64] |= std::uint64_t{1} << (state.field % 64);
    state.last_field = state.field;
    state.field = -1;
    state.start = -1;
  }
};

}  // namespace espalier
