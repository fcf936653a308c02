#pragma once

#include <algorithm>
#include <random>
#include <vector>

#include "kernels/matrix.h"

namespace espalier::test {

/// A matrix of one value, or of random ones from -1 to 1.
struct Numbers {
  Numbers(int height, int width, float value = 0)
      : values(static_cast<std::size_t>(height) * width, value),
        matrix(values.data(), height, width) {}

  Numbers(int height, int width, std::mt19937& random) : Numbers(height, width) {
    std::ranges::generate(values,
                          [&] { return std::uniform_real_distribution(-1.F, 1.F)(random); });
  }

  Numbers(const Numbers&) = delete;
  Numbers& operator=(const Numbers&) = delete;

  std::vector<float> values;
  cpu::Matrix matrix;
};

}  // namespace espalier::test
