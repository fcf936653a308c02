#include "decoder/labels/draft.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace espalier {
namespace {

/// The field of `intent` that takes the addition's slot and value, or null.
const Field* field_for(const Draft::Addition& addition, IntentId intent,
                       const Automaton& automaton) {
  const Field* field = automaton.find_field(intent, addition.meaning.slot);
  if (field == nullptr) {
    return nullptr;
  }
  const ValueId* implied = automaton.grammar.implied;
  const bool takes = addition.meaning.value != ValueId::none
                         ? std::binary_search(implied + field->implied.first,
                                              implied + field->implied.past, addition.meaning.value)
                         : automaton.takes(*field, addition.span.first, addition.span.last);
  return takes ? field : nullptr;
}

int steps_of(const Meaning& meaning) {
  if (meaning.slot == SlotId::none) {
    return 0;
  }
  return meaning.value == ValueId::none ? 3 : 2;
}

}  // namespace

int Draft::first_instance(IntentId intent) const {
  return static_cast<int>(std::ranges::find(instances_, intent, &Instance::intent) -
                          instances_.begin());
}

int Draft::instance_with_room(IntentId intent, const Field& field, const Addition& addition) const {
  int instance = 0;
  for (const Entry& entry : entries_) {
    if (!entry.filling.implied && instances_[entry.instance].intent == intent) {
      instance = entry.instance;
    }
  }
  const auto is_in_the_way = [&](const Entry& entry) {
    const bool twice = entry.filling.implied && entry.filling.value == addition.meaning.value;
    return entry.instance == instance && entry.filling.slot == field.slot &&
           (!field.repeated || twice);
  };
  while (instance < count() &&
         (instances_[instance].intent != intent || std::ranges::any_of(entries_, is_in_the_way))) {
    ++instance;
  }
  return instance;
}

std::optional<Draft::Place> Draft::place_for(const Addition& addition, const Automaton& automaton,
                                             const LabelSet& labels) const {
  const Meaning& meaning = addition.meaning;
  const auto place_in = [&](IntentId intent) -> std::optional<Place> {
    if (!automaton.grammar.intents[number(intent)].allowed) {
      return std::nullopt;
    }
    if (meaning.slot == SlotId::none) {
      return Place{intent, first_instance(intent)};
    }
    const Field* field = field_for(addition, intent, automaton);
    if (field == nullptr) {
      return std::nullopt;
    }
    return Place{intent, instance_with_room(intent, *field, addition)};
  };
  if (meaning.intent != IntentId::none) {
    return place_in(meaning.intent);
  }

  const auto merit = [&](const Place& place) {
    return std::pair(place.instance < count(), labels.affinity(place.intent, meaning.slot));
  };
  std::optional<Place> best;
  for (const Instance& instance : instances_) {
    const std::optional<Place> place = place_in(instance.intent);
    if (place && (!best || merit(*place) > merit(*best))) {
      best = place;
    }
  }
  return best;
}

Draft::Place Draft::any_place_for(const Addition& addition) const {
  if (const IntentId intent = addition.meaning.intent; intent != IntentId::none) {
    return Place{intent, first_instance(intent)};
  }
  return {instances_.front().intent, 0};
}

bool Draft::fits(const Addition& addition, Place place, int max_steps) const {
  const int opened = place.instance == count() ? 1 : 0;
  return count() + opened <= Limits::intents_per_frame &&
         steps_ + opened + steps_of(addition.meaning) <= max_steps;
}

void Draft::add(const Addition& addition, Place place) {
  const auto& [meaning, span, log_prob] = addition;
  if (place.instance == count()) {
    instances_.push_back({place.intent, std::numeric_limits<int>::max()});
    ++steps_;
  }
  Instance& instance = instances_[place.instance];
  instance.log_prob += log_prob;
  steps_ += steps_of(meaning);
  if (meaning.value != ValueId::none) {
    entries_.push_back({place.instance, {true, {}, meaning.slot, meaning.value}, log_prob});
  } else if (meaning.slot != SlotId::none) {
    entries_.push_back({place.instance, {false, span, meaning.slot}, log_prob});
    instance.first_token = std::min(instance.first_token, span.first);
  }
}

void Draft::add_placeholder() {
  add({.meaning = {IntentId{0}}}, {IntentId{0}, 0});
  instances_.front().placeholder = true;
}

Walk Draft::walk(const ActionSpace& actions) const {
  std::vector<int> order(instances_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int index) { return instances_[index].first_token; });

  // In the order that the walk has them.
  std::vector<Entry> entries = entries_;
  std::ranges::sort(entries, {}, &Entry::filling);

  Walk walk;
  std::vector<Clause> clauses;
  for (const int index : order) {
    if (instances_[index].placeholder) {
      walk.placeholder = static_cast<int>(clauses.size());
    }
    Clause& clause = clauses.emplace_back(instances_[index].intent);
    for (const Entry& entry : entries) {
      if (entry.instance == index) {
        clause.fillings.push_back(entry.filling);
        walk.slot_probabilities.push_back(std::exp(static_cast<double>(entry.log_prob)));
      }
    }
    walk.intent_probabilities.push_back(std::exp(static_cast<double>(instances_[index].log_prob)));
  }
  walk.actions = linearize(std::move(clauses), actions);
  return walk;
}

}  // namespace espalier
