#pragma once

#include <cstddef>
#include <random>
#include <span>
#include <vector>

#include "records/record.h"

// Drawing at random. The standard distributions are not used, since their results differ between
// standard libraries.
namespace espalier {

const auto& pick(const auto& choices, std::mt19937_64& random) {
  return choices[random() % choices.size()];
}

/// True with the probability `share`.
inline bool chance(double share, std::mt19937_64& random) {
  return static_cast<double>(random() >> 11) * 0x1p-53 < share;
}

/// The numbers below `count`, in a random order.
std::vector<std::size_t> shuffled_places(std::size_t count, std::mt19937_64& random);

/// A number in the type's range: mostly a whole one, and now and then a half. A range without a
/// whole number is drawn in quarters of its length.
double draw_number(const TypeRule& range, std::mt19937_64& random);

/// At most `count` of `records`, always the same. Intents take turns, so the rare ones are there.
std::vector<Record> spread_sample(const std::vector<Record>& records, std::size_t count);

/// The places of `records`, in order. A row whose rarest intent is n times rarer than the commonest
/// one stands n to the power `balance` times, rounded, and at most 16. Being out of scope counts as
/// an intent.
std::vector<std::size_t> balanced_places(std::span<const Record> records, double balance);

}  // namespace espalier
