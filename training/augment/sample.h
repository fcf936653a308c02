#pragma once

#include <cstddef>
#include <random>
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

/// At most `count` of `records`, always the same. Intents take turns, so the rare ones are there.
std::vector<Record> spread_sample(const std::vector<Record>& records, std::size_t count);

}  // namespace espalier
