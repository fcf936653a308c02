// GCC's partial redundancy elimination moves a tile's integer sums out of their registers.
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC optimize("no-tree-pre")
#endif

#include "kernels/products.h"

#include "kernels/targets.h"

#include <hwy/aligned_allocator.h>
#include <algorithm>
#include <array>
#include <limits>

// Highway includes this file again for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/products.cpp"
#include <hwy/foreach_target.h>

#include "kernels/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace espalier::cpu::HWY_NAMESPACE {
namespace {

using enum Precision;

constexpr hn::Repartition<std::int32_t, decltype(floats)> integers;
constexpr hn::Repartition<std::int16_t, decltype(floats)> shorts;
constexpr hn::Repartition<hwy::bfloat16_t, decltype(floats)> halves;
constexpr hn::Repartition<std::uint8_t, decltype(floats)> levels;
constexpr hn::Repartition<std::int8_t, decltype(floats)> weights;

/// Whether one instruction adds four products of bytes. Without it they are first added in pairs,
/// in 16 bits, which hold them only if a left factor has 7.
constexpr bool has_byte_dot = HWY_TARGET <= HWY_AVX3_DL;
constexpr float top_level = has_byte_dot ? 255 : 127;

/// A tile's sums and one row of its right factor fill the registers.
constexpr int widest_tile = lanes == 16 ? 4 : 2;
template <Precision P>
constexpr int tallest_tile = P == fp32 || lanes == 16 ? 6 : 4;

/// So many rows stay in the second-level cache while every panel passes over them.
constexpr int block_rows = 96;

/// Rounding a row waits for its range. Finding the ranges of so many rows first fills that wait.
constexpr int rows_at_once = 8;

/// An int8 row's number is `low + step * level`.
struct QuantizationParams {
  float low = 0;
  float step = 0;
};

struct Product {
  /// The left factor's word (row, k) is at `row * left_row + k * left_step`.
  const float* left;
  std::ptrdiff_t left_row;
  std::ptrdiff_t left_step;
  const QuantizationParams* row_params;
  /// The right's word (k, column) is at `k * right_step`, within panels `right_panel` apart.
  Panels right;
  std::ptrdiff_t right_step;
  std::ptrdiff_t right_panel;
  int depth;
  Matrix out;
  const Epilogue& epilogue;
};

template <Precision P>
using Sum = std::conditional_t<P == int8, hn::Vec<decltype(integers)>, Vector>;

/// `sum`, plus in each lane the dot product of the numbers in that lane's two words.
template <Precision P>
HWY_INLINE Sum<P> add_products(Sum<P> sum, Vector a, Vector b) {
  if constexpr (P == fp32) {
    return hn::MulAdd(a, b, sum);
  } else if constexpr (P == bf16 && HWY_NATIVE_DOT_BF16) {
    Vector unused = hn::Zero(floats);
    return hn::ReorderWidenMulAccumulate(floats, hn::BitCast(halves, a), hn::BitCast(halves, b),
                                         sum, unused);
  } else if constexpr (P == bf16) {
    return hn::Add(sum,
                   hn::WidenMulPairwiseAdd(floats, hn::BitCast(halves, a), hn::BitCast(halves, b)));
  } else if constexpr (has_byte_dot) {
    return hn::SumOfMulQuadAccumulate(integers, hn::BitCast(levels, a), hn::BitCast(weights, b),
                                      sum);
  } else {
    const auto pairs =
        hn::SatWidenMulPairwiseAdd(shorts, hn::BitCast(levels, a), hn::BitCast(weights, b));
    return hn::Add(sum, hn::WidenMulPairwiseAdd(integers, pairs, hn::Set(shorts, 1)));
  }
}

/// What one vector of columns adds to its sums, and for int8 multiplies them by.
struct ColumnTerms {
  Vector bias;
  Vector scale;
  Vector weight_sum;
};

template <Precision P>
HWY_INLINE ColumnTerms terms_of(const Product& product, int column, std::size_t count) {
  const float* bias = product.epilogue.bias;
  const Vector zero = hn::Zero(floats);
  return {bias == nullptr ? zero : load({bias + column, count}, 0),
          P == int8 ? hn::LoadU(floats, product.right.scales + column) : zero,
          P == int8 ? hn::LoadU(floats, product.right.sums + column) : zero};
}

template <Precision P>
HWY_INLINE Vector dequantize(Sum<P> sum, const ColumnTerms& terms,
                             const QuantizationParams* params) {
  if constexpr (P == int8) {
    return hn::MulAdd(hn::ConvertTo(floats, sum),
                      hn::Mul(terms.scale, hn::Set(floats, params->step)),
                      hn::MulAdd(terms.weight_sum, hn::Set(floats, params->low), terms.bias));
  } else {
    return hn::Add(sum, terms.bias);
  }
}

/// `Rows` rows by `Vectors` vectors of a product, summed in registers. A single vector may be
/// short.
template <Precision P, int Rows, int Vectors>
HWY_INLINE void multiply_tile(const Product& product, int row, int column) {
  const std::size_t count = Vectors > 1 ? lanes : std::min(lanes, product.out.columns - column);
  const float* left = product.left + (row * product.left_row);
  const float* right = product.right.words + (column / Panels::width * product.right_panel) +
                       (column % Panels::width);
  const std::ptrdiff_t vector_step = lanes == Panels::width ? product.right_panel : lanes;

  Sum<P> sums[Vectors][Rows];
  HWY_UNROLL(24)
  for (int cell = 0; cell < Rows * Vectors; ++cell) {
    sums[cell % Vectors][cell / Vectors] = hn::Zero(hn::DFromV<Sum<P>>());
  }
  for (int k = 0; k < product.depth; ++k, left += product.left_step, right += product.right_step) {
    Vector words[Vectors];
    HWY_UNROLL(4)
    for (int v = 0; v < Vectors; ++v) {
      words[v] = load({right + (v * vector_step), count}, 0);
    }
    HWY_UNROLL(24)
    for (int cell = 0; cell < Rows * Vectors; ++cell) {
      Sum<P>& sum = sums[cell % Vectors][cell / Vectors];
      const Vector word = hn::Set(floats, left[cell / Vectors * product.left_row]);
      sum = add_products<P>(sum, word, words[cell % Vectors]);
    }
  }

  // These are copies, so that a store is not taken to have changed them.
  const Epilogue epilogue = product.epilogue;
  const Matrix out = product.out.row_block(row, Rows);
  const QuantizationParams* const row_params = product.row_params;
  const Vector floor = hn::Set(floats, epilogue.relu ? 0 : -std::numeric_limits<float>::infinity());
  HWY_UNROLL(4)
  for (int v = 0; v < Vectors; ++v) {
    const ColumnTerms terms = terms_of<P>(product, column + (v * lanes), count);
    HWY_UNROLL(6)
    for (int r = 0; r < Rows; ++r) {
      const std::span<float> cells = out[r].subspan(column + (v * lanes), count);
      const Vector value =
          dequantize<P>(sums[v][r], terms, P == int8 ? &row_params[row + r] : nullptr);
      const Vector held = epilogue.accumulate ? load(cells, 0) : hn::Zero(floats);
      store(hn::Max(floor, hn::MulAdd(value, hn::Set(floats, epilogue.scale), held)), cells, 0);
    }
  }
}

/// One strip of columns, from `row` down.
template <Precision P, int Vectors, int Rows = tallest_tile<P>>
HWY_NOINLINE void multiply_strip(const Product& product, int row, int column) {
  for (; row + Rows <= product.out.rows; row += Rows) {
    multiply_tile<P, Rows, Vectors>(product, row, column);
  }
  if constexpr (Rows > 1) {
    if (row < product.out.rows) {
      multiply_strip<P, Vectors, Rows - 1>(product, row, column);
    }
  }
}

/// All columns from `column`, in strips as wide as will fit.
template <Precision P, int Vectors = widest_tile>
HWY_INLINE void multiply_strips(const Product& product, int column = 0) {
  constexpr int least = Vectors > 1 ? Vectors * lanes : 1;
  for (; column + least <= product.out.columns; column += Vectors * lanes) {
    multiply_strip<P, Vectors>(product, 0, column);
  }
  if constexpr (Vectors > 1) {
    multiply_strips<P, Vectors / 2>(product, column);
  }
}

void multiply(ConstMatrix a, ConstMatrix b, Matrix out, const Epilogue& epilogue) {
  multiply_strips<fp32>({a.data,
                         a.stride,
                         1,
                         nullptr,
                         {.words = b.data},
                         b.stride,
                         Panels::width,
                         b.rows,
                         out,
                         epilogue});
}

void multiply_transposed(ConstMatrix a, ConstMatrix b, Matrix out, const Epilogue& epilogue) {
  multiply_strips<fp32>({a.data,
                         1,
                         a.stride,
                         nullptr,
                         {.words = b.data},
                         b.stride,
                         Panels::width,
                         b.rows,
                         out,
                         epilogue});
}

void pack_bf16(ConstMatrix b, float* words) {
  constexpr hn::RebindToUnsigned<decltype(floats)> bits;
  const auto rounded = [&](int row, int column) {
    const Vector x = row < b.rows && column < b.columns ? load(b[row], column) : hn::Zero(floats);
    return hn::ShiftRight<16>(hn::Add(hn::BitCast(bits, x), hn::Set(bits, 0x8000)));
  };
  const std::ptrdiff_t depth = (b.rows + 1) / 2;
  const auto columns = static_cast<int>(hwy::RoundUpTo(b.columns, Panels::width));
  for (int k = 0; k < depth; ++k) {
    for (int column = 0; column < columns; column += lanes) {
      const auto pairs =
          hn::Or(rounded(2 * k, column), hn::ShiftLeft<16>(rounded((2 * k) + 1, column)));
      const std::ptrdiff_t line = (column / Panels::width * depth) + k;
      hn::StoreU(hn::BitCast(floats, pairs), floats,
                 words + (line * Panels::width) + (column % Panels::width));
    }
  }
}

// These two write whole vectors, so `words` must have room for a multiple of `lanes` numbers.

void round_to_bf16(std::span<const float> x, float* words) {
  constexpr hn::Rebind<hwy::bfloat16_t, decltype(floats)> narrow;
  for (std::size_t at = 0; at < x.size(); at += lanes) {
    hn::StoreU(hn::DemoteTo(narrow, load(x, at)), narrow,
               reinterpret_cast<hwy::bfloat16_t*>(words) + at);
  }
}

HWY_INLINE void round_to_int8(std::span<const float> x, QuantizationParams params, float* words) {
  constexpr hn::RebindToUnsigned<decltype(floats)> bits;
  constexpr hn::Rebind<std::uint8_t, decltype(floats)> narrow;
  // A float this large has no fraction, so adding it leaves the nearest level in the lowest byte.
  const Vector whole = hn::Set(floats, 0x1p23F);
  const Vector gain = hn::Set(floats, params.step > 1e-32F ? 1 / params.step : 0);
  for (std::size_t at = 0; at < x.size(); at += lanes) {
    const Vector height = hn::Sub(load(x, at, params.low), hn::Set(floats, params.low));
    hn::StoreU(hn::TruncateTo(narrow, hn::BitCast(bits, hn::MulAdd(height, gain, whole))), narrow,
               reinterpret_cast<std::uint8_t*>(words) + at);
  }
}

HWY_INLINE QuantizationParams quantization_of(std::span<const float> x) {
  Vector least = load(x, 0, x[0]);
  Vector most = least;
  auto broken = hn::IsNaN(least);
  for (std::size_t at = lanes; at < x.size(); at += lanes) {
    const Vector next = load(x, at, x[0]);
    least = hn::Min(least, next);
    most = hn::Max(most, next);
    broken = hn::Or(broken, hn::IsNaN(next));
  }
  const float low = hn::ReduceMin(floats, least);
  return {hn::AllFalse(floats, broken) ? low : std::numeric_limits<float>::quiet_NaN(),
          (hn::ReduceMax(floats, most) - low) * (1 / top_level)};
}

template <Precision P>
HWY_INLINE void round_rows(ConstMatrix x, QuantizationParams* row_params, Matrix words) {
  for (int row = 0; P == int8 && row < x.rows; ++row) {
    row_params[row] = quantization_of(x[row]);
  }
  for (int row = 0; row < x.rows; ++row) {
    if constexpr (P == bf16) {
      round_to_bf16(x[row], words[row].data());
    } else {
      round_to_int8(x[row], row_params[row], words[row].data());
    }
  }
}

/// At most `block_rows` rows.
template <Precision P>
void multiply_block(ConstMatrix a, const Panels& b, Matrix out, const Epilogue& epilogue) {
  const int depth = static_cast<int>(hwy::DivCeil(a.columns, numbers_per_word(P)));
  thread_local std::array<QuantizationParams, block_rows> row_params;
  if constexpr (P != fp32) {
    thread_local hwy::AlignedVector<float> storage;
    const auto stride = static_cast<std::ptrdiff_t>(hwy::RoundUpTo(depth, lanes));
    storage.resize(std::max<std::size_t>(storage.size(), block_rows * stride));
    const Matrix rounded{storage.data(), a.rows, depth, stride};
    for (int row = 0; row < a.rows; row += rows_at_once) {
      const int rows = std::min(rows_at_once, a.rows - row);
      round_rows<P>(a.row_block(row, rows), &row_params[row], rounded.row_block(row, rows));
    }
    a = rounded;
  }
  multiply_strips<P>({a.data, a.stride, 1, row_params.data(), b, Panels::width,
                      depth * Panels::width, depth, out, epilogue});
}

void multiply_packed(ConstMatrix a, const Panels& b, Matrix out, const Epilogue& epilogue) {
  static constexpr std::array by_precision = {multiply_block<fp32>, multiply_block<bf16>,
                                              multiply_block<int8>};
  for (int row = 0; row < a.rows; row += block_rows) {
    const int rows = std::min(block_rows, a.rows - row);
    by_precision[static_cast<int>(b.precision)](a.row_block(row, rows), b, out.row_block(row, rows),
                                                epilogue);
  }
}

}  // namespace
}  // namespace espalier::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace espalier::cpu {

HWY_EXPORT(multiply);
HWY_EXPORT(multiply_transposed);
HWY_EXPORT(pack_bf16);
HWY_EXPORT(multiply_packed);

void multiply(ConstMatrix a, ConstMatrix b, Matrix out, const Epilogue& epilogue) {
  HWY_DYNAMIC_DISPATCH(multiply)(a, b, out, epilogue);
}

void multiply_transposed(ConstMatrix a, ConstMatrix b, Matrix out, const Epilogue& epilogue) {
  HWY_DYNAMIC_DISPATCH(multiply_transposed)(a, b, out, epilogue);
}

void pack_bf16(ConstMatrix b, float* words) {
  HWY_DYNAMIC_DISPATCH(pack_bf16)(b, words);
}

void multiply_packed(ConstMatrix a, const Panels& b, Matrix out, const Epilogue& epilogue) {
  HWY_DYNAMIC_DISPATCH(multiply_packed)(a, b, out, epilogue);
}

}  // namespace espalier::cpu
#endif
