#include "records/calibration.h"

#include <algorithm>
#include <cmath>

#include "grammar/actions.h"

namespace espalier {
namespace {

/// Rounding in the search decides anything closer to certainty than this.
constexpr double least_doubt = 1e-6;
/// How strongly the line, and each cost, is drawn towards the prior's.
constexpr double pull_on_line = 4;
constexpr double pull_on_costs = 10;
constexpr double least_slope = 0.1;

/// Rows like those of training cannot show what these doubts cost in other wording.
double least_cost(Doubt doubt) {
  if (doubt == Doubt::cut_name) {
    return 0.7;
  }
  if (doubt == Doubt::unexplained_word) {
    return 0.25;
  }
  return doubt == Doubt::open_scope || doubt == Doubt::repeated_word ? 0.11 : 0;
}

double log_odds(double probability) {
  return std::log(probability) - std::log(std::max(1 - probability, least_doubt));
}

double logistic(double x) {
  return 1 / (1 + std::exp(-x));
}

/// The probability that none of `doubts` matters.
double harmless(const Doubts& doubts, const Calibration& calibration) {
  double cost = 0;
  for (int kind = 0; kind < doubt_count; ++kind) {
    cost += calibration.costs[kind] * std::sqrt(doubts[kind]);
  }
  return cost == 0 ? 1 : std::exp(-cost);
}

/// One step of Newton's method, with an upper bound on the curvature so that it cannot overshoot
/// (Jaakkola and Jordan 2000). A wrong claim counts only as far as its doubts were not to blame.
void improve_line(std::span<const Claim> claims, const Calibration& prior, Calibration& fitted) {
  double by_slope = pull_on_line * (fitted.slope - prior.slope);
  double by_shift = pull_on_line * (fitted.shift - prior.shift);
  double xx = pull_on_line;
  double x1 = 0;
  double ones = pull_on_line;
  for (const auto& [confidence, right, doubts] : claims) {
    const double x = log_odds(std::max(confidence, least_doubt));
    const double score = (fitted.slope * x) + fitted.shift;
    const double sound = logistic(score);
    const double share = harmless(doubts, fitted);
    const double was_sound =
        right ? 1 : sound * (1 - share) / std::max(1 - (sound * share), least_doubt);
    const double curvature = std::abs(score) < 1e-4 ? 0.25 : std::tanh(score / 2) / (2 * score);
    by_slope += (sound - was_sound) * x;
    by_shift += sound - was_sound;
    xx += curvature * x * x;
    x1 += curvature * x;
    ones += curvature;
  }
  const double determinant = (xx * ones) - (x1 * x1);
  const double turn =
      std::max(((x1 * by_shift) - (ones * by_slope)) / determinant, least_slope - fitted.slope);
  fitted.slope += turn;
  fitted.shift -= (by_shift + (x1 * turn)) / ones;
}

/// One step of Fisher scoring for each cost. Doubts often arise together, so it is a short one.
void improve_costs(std::span<const Claim> claims, const Calibration& prior, Calibration& fitted) {
  std::array<double, doubt_count> gradient = {};
  std::array<double, doubt_count> information = {};
  for (const auto& [confidence, right, doubts] : claims) {
    if (doubts == Doubts()) {
      continue;
    }
    const double expected = std::min(fitted(confidence, doubts), 1 - least_doubt);
    for (int kind = 0; kind < doubt_count; ++kind) {
      gradient[kind] += std::sqrt(doubts[kind]) * (expected - (right ? 1 : 0)) / (1 - expected);
      information[kind] += doubts[kind] * expected / (1 - expected);
    }
  }
  for (int kind = 0; kind < doubt_count; ++kind) {
    double& cost = fitted.costs[kind];
    const double step = (gradient[kind] - (pull_on_costs * (cost - prior.costs[kind]))) /
                        (information[kind] + pull_on_costs);
    cost = std::max(cost + (step / 4),
                    std::min(least_cost(static_cast<Doubt>(kind)), prior.costs[kind]));
  }
}

}  // namespace

Calibration Calibration::usual() {
  return {.costs = {0.5, 0.2, 0.2, 0.3, 0.1, 0.05, 0, 0.2, 0.2, 0.7}};
}

Calibration Calibration::usual_for_empty() {
  Calibration usual;
  usual.costs[number(Doubt::topic_word)] = 0.4;
  return usual;
}

Calibration Calibration::fit(std::span<const Claim> claims, const Calibration& prior) {
  Calibration fitted = prior;
  for (int step = 0; step < 300; ++step) {
    improve_line(claims, prior, fitted);
    improve_costs(claims, prior, fitted);
  }
  return fitted;
}

double Calibration::operator()(double probability, const Doubts& doubts) const {
  const bool stays = (slope == 1 && shift == 0) || probability <= 0;
  return (stays ? probability : logistic((slope * log_odds(probability)) + shift)) *
         harmless(doubts, *this);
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
