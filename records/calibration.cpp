#include "records/calibration.h"

#include <algorithm>
#include <cmath>

namespace espalier {
namespace {

/// Rounding in the search decides anything closer to certainty than this.
constexpr double least_doubt = 1e-6;
/// How strongly the line is drawn towards changing nothing.
constexpr double prior = 4;
constexpr double least_slope = 0.1;

double log_odds(double probability) {
  return std::log(probability) - std::log(std::max(1 - probability, least_doubt));
}

double logistic(double x) {
  return 1 / (1 + std::exp(-x));
}

}  // namespace

Calibration Calibration::fit(std::span<const Claim> claims) {
  // Newton's method with an upper bound on the curvature, so that no step can overshoot (Jaakkola
  // and Jordan 2000).
  Calibration line;
  for (int step = 0; step < 200; ++step) {
    double by_slope = prior * (line.slope - 1);
    double by_shift = prior * line.shift;
    double xx = prior;
    double x1 = 0;
    double ones = prior;
    for (const auto& [confidence, right] : claims) {
      const double x = log_odds(std::max(confidence, least_doubt));
      const double score = (line.slope * x) + line.shift;
      const double miss = logistic(score) - (right ? 1 : 0);
      const double curvature = std::abs(score) < 1e-4 ? 0.25 : std::tanh(score / 2) / (2 * score);
      by_slope += miss * x;
      by_shift += miss;
      xx += curvature * x * x;
      x1 += curvature * x;
      ones += curvature;
    }
    const double determinant = (xx * ones) - (x1 * x1);
    const double turn =
        std::max(((x1 * by_shift) - (ones * by_slope)) / determinant, least_slope - line.slope);
    line.slope += turn;
    line.shift -= (by_shift + (x1 * turn)) / ones;
  }
  return line;
}

double Calibration::operator()(double probability) const {
  if (*this == Calibration{} || probability <= 0) {
    return probability;
  }
  return logistic((slope * log_odds(probability)) + shift);
}

void Reliability::add(const Claim& claim) {
  const double place = claim.confidence * static_cast<double>(bins.size());
  Bin& bin = bins[std::min(static_cast<std::size_t>(place), bins.size() - 1)];
  ++bin.claims;
  bin.right += claim.right ? 1 : 0;
  bin.summed_confidence += claim.confidence;
}

std::size_t Reliability::claims() const {
  std::size_t count = 0;
  for (const Bin& bin : bins) {
    count += bin.claims;
  }
  return count;
}

double Reliability::error() const {
  double gaps = 0;
  for (const Bin& bin : bins) {
    gaps += std::abs(bin.summed_confidence - static_cast<double>(bin.right));
  }
  return gaps / static_cast<double>(std::max<std::size_t>(claims(), 1));
}

}  // namespace espalier
