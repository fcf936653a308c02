#pragma once

#include "decoder/labels/label_set.h"
#include "decoder/search.h"

namespace espalier {

/// The frame that some labels spell, built as they are taken: intents, then implied values, then
/// spans from left to right. Where each goes is not searched, but follows these rules.
///
/// - A label that names an intent opens it, unless it is open.
/// - A slot that names none goes to an open intent that takes its value. One with room for it comes
///   before one without, and then the one that most often had the slot in training.
/// - Within an intent it goes to the first instance with room, from the one that took the intent's
///   latest span on. If a single slot is full in all of those, the intent opens again.
/// - Instances stand in the order of their first spans, and those with none come last.
class Draft {
 public:
  /// What a label adds to a draft.
  struct Addition {
    Meaning meaning;
    /// Unless the value is implied.
    TokenSpan span = {};
    float log_prob = 0;
  };

  /// Where it goes: an instance, which is a new one if past the last.
  struct Place {
    IntentId intent = IntentId::none;
    int instance = 0;
  };

  /// Nothing if `automaton` allows it nowhere.
  std::optional<Place> place_for(const Addition& addition, const Automaton& automaton,
                                 const LabelSet& labels) const;

  /// For what the grammar does not allow: the first instance of its intent, or else the first of
  /// all, of which there must be one.
  Place any_place_for(const Addition& addition) const;

  /// Whether the frame stays within `max_steps` and the limit on intents.
  bool fits(const Addition& addition, Place place, int max_steps) const;

  void add(const Addition& addition, Place place);

  /// Opens an intent that no label named, in an empty draft, to hold slots.
  void add_placeholder();

  bool empty() const { return instances_.empty(); }

  /// An intent's or a slot's probability is that of the labels that went into it. The walk's is
  /// left at 0.
  Walk walk(const ActionSpace& actions) const;

 private:
  struct Instance {
    IntentId intent;
    /// Or the highest int, if it has no span.
    int first_token;
    float log_prob = 0;
    bool placeholder = false;
  };

  struct Entry {
    int instance;
    Filling filling;
    float log_prob;
  };

  int count() const { return static_cast<int>(instances_.size()); }
  int first_instance(IntentId intent) const;
  int instance_with_room(IntentId intent, const Field& field, const Addition& addition) const;

  std::vector<Instance> instances_;
  std::vector<Entry> entries_;
  /// STOP included.
  int steps_ = 1;
};

}  // namespace espalier
