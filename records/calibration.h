#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "espalier/error.h"

namespace espalier {

/// What a model's own probability does not allow for, since the model could not see it as a fault.
enum class Doubt {
  /// A word that is in no value, and is no known way of asking. For the empty frame, one that the
  /// model has never met.
  unexplained_word,
  /// Such a word that a list, a pattern or a type would take.
  unused_value,
  /// A word that is known only by the likeness of its vector.
  similar_word,
  /// A correction or a contrast, which sets some of the words aside.
  repair,
  /// A value that none of its slot's lists, patterns and types took, but only `span`.
  unlisted_value,
  /// A word of a value that `span` took, and that no value in training had.
  new_word_in_value,
  /// For the empty frame, a word that requests have and that talk in general has not.
  topic_word,
  /// A value that the slot just before it would take too, as in "no onions or peppers".
  open_scope,
  /// A word that asks for an intent, and is said more often than the frame has that intent.
  repeated_word,
  /// A listed first name that other entries have too, and that goes on with what may be a surname.
  cut_name,
};
inline constexpr int doubt_count = 10;

/// How often each Doubt arises in one reading.
using Doubts = std::array<int, doubt_count>;

/// How sure a parser was of something, and whether it was right.
struct Claim {
  double confidence = 0;
  bool right = false;
  Doubts doubts = {};
};

/// From a model's probability to how often it is right. First comes Platt scaling: a straight line
/// in log-odds, which keeps the order and leaves 0 as it is. Then each kind of doubt takes a share
/// off, however sure the model was.
struct Calibration {
  double slope = 1;
  double shift = 0;
  /// A doubt that arises n times leaves exp(-cost * sqrt(n)) of the confidence.
  std::array<double, doubt_count> costs = {};

  /// What is taken to hold for a frame with intents, until claims show otherwise.
  static Calibration usual();
  /// The same for the empty frame.
  static Calibration usual_for_empty();

  /// The one under which `claims` are likeliest. With few claims it stays near to `prior`. If they
  /// cost anything there, a cut name still keeps a claim under 0.5, an unexplained word under 0.8,
  /// and an open scope or a repeated word under 0.9.
  static Calibration fit(std::span<const Claim> claims, const Calibration& prior);

  double operator()(double probability, const Doubts& doubts = {}) const;
  bool operator==(const Calibration&) const = default;
};

/// One for each thing that has a confidence.
struct Calibrations {
  Calibration frames;
  Calibration empty_frames;
  Calibration intents;
  Calibration slots;

  bool operator==(const Calibrations&) const = default;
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
