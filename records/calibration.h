#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "espalier/error.h"

namespace espalier {

/// How sure a parser was of something, and whether it was right.
struct Claim {
  double confidence = 0;
  bool right = false;
};

/// Platt scaling: a straight line in log-odds from a model's probabilities to how often it is
/// right. It keeps their order, and leaves 0 as it is.
struct Calibration {
  double slope = 1;
  double shift = 0;

  /// The line under which `claims` are likeliest. With few claims it changes little.
  static Calibration fit(std::span<const Claim> claims);

  double operator()(double probability) const;
  bool operator==(const Calibration&) const = default;
};

/// Claims in ten bins of equal width, by confidence (Guo et al. 2017).
struct Reliability {
  struct Bin {
    std::size_t claims = 0;
    std::size_t right = 0;
    double summed_confidence = 0;
  };

  std::array<Bin, 10> bins = {};

  void add(const Claim& claim);
  std::size_t claims() const;

  /// The expected calibration error: the gap between a bin's mean confidence and its accuracy,
  /// averaged over the claims.
  double error() const;
};

}  // namespace espalier
