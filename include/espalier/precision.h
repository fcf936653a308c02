#pragma once

namespace espalier {

/// What the factors of a matrix product are rounded to. Its sums and results have 32 bits.
enum class Precision {
  fp32,
  bf16,
  /// With a scale for each row of either factor, so that no text affects another. Only on the CPU.
  int8,
};

}  // namespace espalier
