#pragma once

#include <cstdint>

#ifdef __CUDACC__
#define ESPALIER_HOST_DEVICE __host__ __device__
#else
#define ESPALIER_HOST_DEVICE
#endif

namespace espalier {

enum class IntentId : std::int32_t { none = -1 };
/// A slot name within a domain. The domain's intents share it.
enum class SlotId : std::int32_t { none = -1 };
/// A list's canonical value. Those that the model has learnt to imply come first.
enum class ValueId : std::int32_t { none = -1 };
/// One step of a walk, numbered by an ActionSpace.
enum class Action : std::int32_t { stop = 0 };

template <typename Id>
ESPALIER_HOST_DEVICE constexpr std::int32_t number(Id id) {
  return static_cast<std::int32_t>(id);
}

enum class ActionKind { stop, value, open, close, intent, slot, start, end };

/// The paper's three ways to produce an output. Each takes one run of action numbers.
enum class Gate { generate, select, copy };
inline constexpr int gate_count = 3;

/// Numbers the actions: STOP, values, OPEN and CLOSE, intents, slots, then a START and an END for
/// each token.
struct ActionSpace {
  /// Where OPEN is. An ontology without children has neither that nor CLOSE.
  std::int32_t past_values = 0;
  std::int32_t first_intent = 0;
  std::int32_t first_slot = 0;
  /// Also the number of actions that do not depend on the utterance.
  std::int32_t first_copy = 0;

  ESPALIER_HOST_DEVICE bool nests() const { return past_values < first_intent; }
  ESPALIER_HOST_DEVICE Action open() const { return Action{past_values}; }
  ESPALIER_HOST_DEVICE Action close() const { return Action{past_values + 1}; }
  ESPALIER_HOST_DEVICE Action of(ValueId value) const { return Action{1 + number(value)}; }
  ESPALIER_HOST_DEVICE Action of(IntentId id) const { return Action{first_intent + number(id)}; }
  ESPALIER_HOST_DEVICE Action of(SlotId slot) const { return Action{first_slot + number(slot)}; }
  ESPALIER_HOST_DEVICE Action start(int token) const { return Action{first_copy + (2 * token)}; }
  ESPALIER_HOST_DEVICE Action end(int token) const { return Action{first_copy + (2 * token) + 1}; }

  ESPALIER_HOST_DEVICE ValueId value(Action a) const { return ValueId{number(a) - 1}; }
  ESPALIER_HOST_DEVICE IntentId intent(Action a) const {
    return IntentId{number(a) - first_intent};
  }
  ESPALIER_HOST_DEVICE SlotId slot(Action a) const { return SlotId{number(a) - first_slot}; }
  ESPALIER_HOST_DEVICE int token(Action a) const { return (number(a) - first_copy) / 2; }

  ESPALIER_HOST_DEVICE ActionKind kind(Action action) const {
    const std::int32_t n = number(action);
    if (n < past_values) {
      return action == Action::stop ? ActionKind::stop : ActionKind::value;
    }
    if (n < first_intent) {
      return n == past_values ? ActionKind::open : ActionKind::close;
    }
    if (n < first_copy) {
      return n < first_slot ? ActionKind::intent : ActionKind::slot;
    }
    return (n - first_copy) % 2 == 0 ? ActionKind::start : ActionKind::end;
  }

  /// Whether it ends a walk, or a child.
  ESPALIER_HOST_DEVICE bool is_ending(Action action) const {
    return action == Action::stop || (nests() && action == close());
  }

  /// Whether it adds to the intent that is open.
  ESPALIER_HOST_DEVICE bool adds_to_intent(Action action) const {
    return kind(action) == ActionKind::slot || kind(action) == ActionKind::open;
  }

  ESPALIER_HOST_DEVICE Gate gate(Action action) const {
    if (number(action) < first_intent) {
      return Gate::generate;
    }
    return number(action) < first_copy ? Gate::select : Gate::copy;
  }
};

}  // namespace espalier
