#pragma once

#include <cstddef>
#include <map>

#include "espalier/error.h"
#include "espalier/frame.h"

namespace espalier {

/// Exact match. The order of a domain's intents counts, and so does each repeat. The order of
/// domains and of slots does not, nor do case and spaces in a value, offsets or `missing`.
ESPALIER_API bool same_meaning(const Frame& a, const Frame& b);

struct Tally {
  std::size_t right = 0;
  std::size_t total = 0;

  void add(bool is_right) {
    right += is_right ? 1 : 0;
    ++total;
  }

  double percent() const {
    return total == 0 ? 0 : 100.0 * static_cast<double>(right) / static_cast<double>(total);
  }
};

/// Exact-frame accuracy, overall and by the number of gold intents.
struct Accuracy {
  /// Frames with more intents are counted with those that have this many.
  static constexpr std::size_t most_intents = 5;

  Tally all;
  std::map<std::size_t, Tally> by_intents;

  void add(const Frame& gold, bool is_right) {
    all.add(is_right);
    by_intents[std::min(gold.intent_count(), most_intents)].add(is_right);
  }
};

}  // namespace espalier
