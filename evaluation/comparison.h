#pragma once

#include <cstddef>
#include <vector>

#include "evaluation/evaluation.h"

namespace espalier {

/// Two systems on the same rows.
struct Comparison {
  /// The evaluations must be of the same gold rows.
  Comparison(const Evaluation& own, const Evaluation& others);

  /// Its own exact frames less the other's, in points.
  double difference() const;
  /// The sampling error of that, as half of a 95% interval. Rows on which both agree add none, so
  /// it is smaller than that of either score.
  double margin() const;
  /// How likely so uneven a split of the rows that only one gets right would be, were the two as
  /// good: McNemar's exact test, two-sided.
  double p_value() const;

  Tally other;
  /// The other's mistakes that it gets right, and its own that the other gets right.
  std::vector<Mistake> gained;
  std::vector<Mistake> lost;
};

}  // namespace espalier
