#pragma once

#include "espalier/precision.h"
#include "kernels/matrix.h"

// Matrix products, dispatched at run time. Each output is summed in an order that depends only on
// its own row, so a row has the same bits in any batch.
namespace espalier::cpu {

/// What happens to a product on its way out, in this order.
struct Epilogue {
  const float* bias = nullptr;
  float scale = 1;
  /// Add what `out` held.
  bool accumulate = false;
  bool relu = false;
};

/// out = a b
void multiply(ConstMatrix a, ConstMatrix b, Matrix out, const Epilogue& epilogue = {});

/// out = aᵀ b
void multiply_transposed(ConstMatrix a, ConstMatrix b, Matrix out, const Epilogue& epilogue = {});

/// How many consecutive numbers of a row share one 32-bit word.
constexpr int numbers_per_word(Precision precision) {
  if (precision == Precision::fp32) {
    return 1;
  }
  return precision == Precision::bf16 ? 2 : 4;
}

/// A right factor in the order that a product reads it: [panel][word][column of the panel].
struct Panels {
  /// A panel's row is one cache line.
  static constexpr int width = 16;
  /// Where `sums_bytes_in_runs`, int8 weights are small enough for runs of so many words.
  static constexpr int run_words = 8;

  Precision precision = Precision::fp32;
  /// Unless the precision is fp32, each float holds the bits of two or four rounded weights. The
  /// last panel is padded with zeros.
  const float* words = nullptr;
  /// For int8: each column's scale, and the sum of its dequantised weights.
  const float* scales = nullptr;
  const float* sums = nullptr;
};

/// `count` floats, rounded up to fill whole cache lines.
constexpr int whole_cache_lines(int count) {
  return (count + Panels::width - 1) / Panels::width * Panels::width;
}

/// Rounds `b` to bf16, and writes it as Panels has it.
void pack_bf16(ConstMatrix b, float* words);

/// out = a b, with each row of `a` first rounded to the precision of `b`.
void multiply_packed(ConstMatrix a, const Panels& b, Matrix out, const Epilogue& epilogue);

}  // namespace espalier::cpu
