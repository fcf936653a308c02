#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "augment/speech/sentence.h"

namespace espalier {

/// How the rows use one slot of one intent.
struct SlotTraits {
  bool repeated = false;
  /// Whether "this and that" would belong to one intent as its words: it can be repeated, or its
  /// values have conjunctions in them.
  bool takes_several = false;
  /// Whether it often holds a phrase of five words or more, as a task does.
  bool has_long_values = false;
  /// Whether it holds words that are to be passed on, as a message does.
  bool is_quoted = false;
  /// Whether it says more of a thing that another slot names, as a size does.
  bool describes = false;
  /// Whether its values are left out, as those after "without" and "except" are.
  bool excludes = false;
  /// Whether such a slot of its intent has many of its values, as `without` has those of `with`.
  bool can_be_excluded = false;
};

/// A value that one of the rows has.
struct SaidValue {
  const Sentence* sentence;
  const Slot* slot;
};

/// How the rows use one intent.
struct IntentTraits {
  /// Of the slots that were said.
  std::map<std::string, SlotTraits> slots;
  /// The share of its rows that are questions.
  double questions = 0;
  /// Whether it has a place for such words, other than a slot that is marked `condition`.
  bool takes_times = false;
  bool takes_conditions = false;
  /// The first slot that is so marked, or null.
  const SlotSpec* condition = nullptr;
  /// The values of the slots that exclude.
  std::vector<SaidValue> excluded;
  /// Whether those are mostly left out of "all" of something.
  bool excludes_from_all = false;
};

/// `rows` are those that have just the intent `spec`. Both must outlive the result.
IntentTraits traits_of(const IntentSpec& spec, const std::vector<const Sentence*>& rows,
                       const Lexicon& lexicon);

}  // namespace espalier
