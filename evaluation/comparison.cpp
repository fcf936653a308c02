#include "evaluation/comparison.h"

#include <algorithm>
#include <cmath>

namespace espalier {

Comparison::Comparison(const Evaluation& own, const Evaluation& others)
    : other(others.accuracy.all) {
  std::ranges::set_difference(others.mistakes, own.mistakes, std::back_inserter(gained), {},
                              &Mistake::row, &Mistake::row);
  std::ranges::set_difference(own.mistakes, others.mistakes, std::back_inserter(lost), {},
                              &Mistake::row, &Mistake::row);
}

double Comparison::difference() const {
  return Tally{gained.size(), other.total}.percent() - Tally{lost.size(), other.total}.percent();
}

double Comparison::margin() const {
  // Half a row in each cell keeps the interval true for few rows (Agresti and Min 2005).
  const double n = static_cast<double>(other.total) + 2;
  const double up = static_cast<double>(gained.size()) + 0.5;
  const double down = static_cast<double>(lost.size()) + 0.5;
  return 100 * 1.96 * std::sqrt(up + down - ((up - down) * (up - down) / n)) / n;
}

double Comparison::p_value() const {
  const auto n = static_cast<double>(gained.size() + lost.size());
  double tail = 0;
  double log_chance = n * std::log(0.5);
  for (std::size_t count = 0; count <= std::min(gained.size(), lost.size()); ++count) {
    const auto k = static_cast<double>(count);
    tail += std::exp(log_chance);
    log_chance += std::log((n - k) / (k + 1));
  }
  return std::min(2 * tail, 1.0);
}

}  // namespace espalier
