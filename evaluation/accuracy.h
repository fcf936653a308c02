#pragma once

#include <cstddef>
#include <map>
#include <vector>

#include "espalier/error.h"
#include "records/calibration.h"
#include "records/record.h"

namespace espalier {

/// Exact match, with each child in its slot. The order of a domain's intents counts, and so does
/// each repeat. The order of domains and of slots does not, nor do case and spaces in a value,
/// offsets or `missing`.
bool same_meaning(const Frame& a, const Frame& b);

/// The same meaning; or for a flat record, the same set of intents and the same set of slots. Each
/// `resolved` that the gold has must be right too.
bool is_right(const Record& gold, const Frame& predicted);

/// For each intent of `predicted`, children included, whether the gold frame has it with just those
/// slots. An intent that is there once is right only once. For a flat record, it is enough that the
/// intent and each of its slots are there.
std::vector<bool> right_intents(const Record& gold, const Frame& predicted);

/// What another frame lacks of one intent.
struct Differences {
  bool intent = false;
  /// One for each slot.
  std::vector<bool> slots;
};

/// For each intent of `frame`, in order. It is compared with the likest of its name in `other`,
/// each of which serves once. If `other` is flat, a slot may be under any of its intents.
std::vector<Differences> differences(const Frame& frame, const Record& other);

/// A claim for each intent of `predicted` that has a confidence.
std::vector<Claim> intent_claims(const Record& gold, const Frame& predicted);

/// The same for each slot. It is right if the intent that `differences` compares with has it.
std::vector<Claim> slot_claims(const Record& gold, const Frame& predicted);

struct Tally {
  std::size_t right = 0;
  std::size_t total = 0;
  /// Of those that are right, the ones whose typed values are in other words than the gold's.
  std::size_t reworded = 0;

  void add(bool hit, bool exact = true) {
    right += hit ? 1 : 0;
    reworded += hit && !exact ? 1 : 0;
    ++total;
  }

  /// The papers' measure.
  Tally exact() const { return {right - reworded, total}; }

  double percent() const {
    return total == 0 ? 0 : 100.0 * static_cast<double>(right) / static_cast<double>(total);
  }

  /// The sampling error of `percent`: half the width of Wilson's 95% interval, in points.
  double margin() const;
};

/// Of the gold slots that have `resolved`, those whose value a predicted slot of their name has.
Tally right_resolutions(const Frame& gold, const Frame& predicted);

/// The frames that are right, overall and by the number of gold intents.
struct Accuracy {
  /// Frames with more intents are counted with those that have this many.
  static constexpr std::size_t most_intents = 5;

  Tally all;
  std::map<std::size_t, Tally> by_intents;

  void add(const Frame& gold, bool right, bool exact = true) {
    all.add(right, exact);
    by_intents[std::min(gold.intent_count(), most_intents)].add(right, exact);
  }
};

/// The parts of flat records' accuracy, as the MixATIS papers report them. A slot is its name and
/// its offsets.
struct FlatAccuracy {
  Tally overall;
  /// Rows with just the right set of intents.
  Tally intents;
  std::size_t slots_right = 0;
  std::size_t slots_wanted = 0;
  std::size_t slots_offered = 0;

  void add(const Frame& gold, const Frame& predicted, bool right);

  /// In percent.
  double slot_f1() const { return Tally{2 * slots_right, slots_wanted + slots_offered}.percent(); }
};

}  // namespace espalier
