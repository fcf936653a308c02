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

#include "kernels/instruction_sets.h"

// Highway includes this file again for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/products.cpp"
#include <hwy/foreach_target.h>

#include "kernels/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace espalier::cpu::HWY_NAMESPACE {
namespace {

enum class Arithmetic {
  fp32,
  bf16,
  /// int8, where one instruction adds four products of bytes.
  byte_dots,
  /// int8, where they are first added in 16 bits: in pairs, or on x86 for a run of words.
  byte_pairs,
};
using enum Arithmetic;

template <Arithmetic A>
constexpr bool is_int8 = A == byte_dots || A == byte_pairs;

/// NEON multiplies signed bytes by signed ones, and x86 unsigned bytes by signed ones.
constexpr bool is_neon = HWY_TARGET_IS_NEON;

/// The levels that a row of a left factor is rounded to. A sum of two products fits in 16 bits only
/// if no level is further than 128 from zero.
constexpr float lowest_level = is_neon ? -128 : 0;
template <Arithmetic A>
constexpr float level_steps = A == byte_dots || is_neon ? 255 : 127;

constexpr hn::Repartition<std::int32_t, decltype(floats)> integers;
constexpr hn::Repartition<std::int16_t, decltype(floats)> shorts;
constexpr hn::Repartition<hwy::bfloat16_t, decltype(floats)> halves;
constexpr hn::Repartition<std::conditional_t<is_neon, std::int8_t, std::uint8_t>, decltype(floats)>
    levels;
constexpr hn::Repartition<std::int8_t, decltype(floats)> weights;

/// A tile's sums and one row of its right factor fill the registers.
constexpr int widest_tile = lanes == 16 || is_neon ? 4 : 2;
template <Arithmetic A>
constexpr bool sums_in_runs = A == byte_pairs && !is_neon;
template <Arithmetic A>
constexpr int tallest_tile = A == fp32 || A == byte_dots || sums_in_runs<A> || lanes == 16 ? 6 : 4;

/// So many rows stay in the second-level cache while every panel passes over them.
constexpr int block_rows = 96;

/// An int8 row's number is `low + step * (level - lowest_level)`.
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

template <Arithmetic A>
using Sum = std::conditional_t<is_int8<A>, hn::Vec<decltype(integers)>, Vector>;

/// Highway would emulate this on the three targets that only some CPUs have it with.
HWY_INLINE Sum<byte_dots> add_byte_dots(Sum<byte_dots> sum, Vector a, Vector b) {
#if HWY_TARGET == HWY_AVX3
  asm("vpdpbusd %2, %1, %0" : "+v"(sum.raw) : "v"(a.raw), "v"(b.raw));
  return sum;
#elif HWY_TARGET == HWY_AVX2
  asm("%{vex%} vpdpbusd %2, %1, %0" : "+x"(sum.raw) : "x"(a.raw), "x"(b.raw));
  return sum;
#elif HWY_TARGET_IS_NEON
  asm(".arch armv8.2-a+dotprod\n\tsdot %0.4s, %1.16b, %2.16b"
      : "+w"(sum.raw)
      : "w"(a.raw), "w"(b.raw));
  return sum;
#else
  return hn::SumOfMulQuadAccumulate(integers, hn::BitCast(levels, a), hn::BitCast(weights, b), sum);
#endif
}

/// On x86, each half of a lane of `sum` is a sum of its own.
HWY_INLINE Sum<byte_pairs> add_byte_pairs(Sum<byte_pairs> sum, Vector a, Vector b) {
  const auto left = hn::BitCast(levels, a);
  const auto right = hn::BitCast(weights, b);
#if HWY_TARGET == HWY_AVX2
  // As one statement, or GCC would make all of a tile's products first and run out of registers.
  Sum<byte_pairs> pairs;
  asm("vpmaddubsw %3, %2, %1\n\tvpaddw %1, %0, %0"
      : "+x"(sum.raw), "=&x"(pairs.raw)
      : "x"(left.raw), "x"(right.raw));
  return sum;
#elif HWY_TARGET_IS_NEON
  const int16x8_t pairs = vpaddq_s16(vmull_s8(vget_low_s8(left.raw), vget_low_s8(right.raw)),
                                     vmull_high_s8(left.raw, right.raw));
  return Sum<byte_pairs>(vpadalq_s16(sum.raw, pairs));
#else
  const auto pairs = hn::SatWidenMulPairwiseAdd(shorts, left, right);
  return hn::BitCast(integers, hn::Add(hn::BitCast(shorts, sum), pairs));
#endif
}

/// `sum`, plus in each lane the dot product of the numbers in that lane's two words.
template <Arithmetic A>
HWY_INLINE Sum<A> add_products(Sum<A> sum, Vector a, Vector b) {
  if constexpr (A == fp32) {
    return hn::MulAdd(a, b, sum);
  } else if constexpr (A == bf16 && HWY_NATIVE_DOT_BF16) {
    Vector unused = hn::Zero(floats);
    return hn::ReorderWidenMulAccumulate(floats, hn::BitCast(halves, a), hn::BitCast(halves, b),
                                         sum, unused);
  } else if constexpr (A == bf16) {
    return hn::Add(sum,
                   hn::WidenMulPairwiseAdd(floats, hn::BitCast(halves, a), hn::BitCast(halves, b)));
  } else if constexpr (A == byte_dots) {
    return add_byte_dots(sum, a, b);
  } else {
    return add_byte_pairs(sum, a, b);
  }
}

/// What one vector of columns adds to its sums, and for int8 multiplies them by.
struct ColumnTerms {
  Vector bias;
  Vector scale;
  Vector weight_sum;
};

template <Arithmetic A>
HWY_INLINE ColumnTerms terms_of(const Product& product, int column, std::size_t count) {
  const float* bias = product.epilogue.bias;
  const Vector zero = hn::Zero(floats);
  return {bias == nullptr ? zero : load(bias + column, count),
          is_int8<A> ? hn::LoadU(floats, product.right.scales + column) : zero,
          is_int8<A> ? hn::LoadU(floats, product.right.sums + column) : zero};
}

template <Arithmetic A>
HWY_INLINE Vector dequantize(Sum<A> sum, const ColumnTerms& terms,
                             const QuantizationParams* params) {
  if constexpr (is_int8<A>) {
    const float at_zero = is_neon ? params->low - (params->step * lowest_level) : params->low;
    return hn::MulAdd(hn::ConvertTo(floats, sum),
                      hn::Mul(terms.scale, hn::Set(floats, params->step)),
                      hn::MulAdd(terms.weight_sum, hn::Set(floats, at_zero), terms.bias));
  } else {
    return hn::Add(sum, terms.bias);
  }
}

/// A tile's sums, in registers. A single vector may be short: it has `count` numbers.
template <Arithmetic A, int Rows, int Vectors>
struct Tile {
  HWY_INLINE Tile() {
    HWY_UNROLL(24)
    for (int cell = 0; cell < Rows * Vectors; ++cell) {
      (*this)[cell] = hn::Zero(hn::DFromV<Sum<A>>());
    }
  }

  HWY_INLINE Sum<A>& operator[](int cell) { return sums[cell % Vectors][cell / Vectors]; }

  /// Adds the products of the next `depth` words, and moves `left` and `right` past them.
  HWY_INLINE void add(const Product& product, const float*& left, const float*& right, int depth,
                      std::size_t count) {
    const std::ptrdiff_t vector_step = lanes == Panels::width ? product.right_panel : lanes;
    for (int k = 0; k < depth; ++k, left += product.left_step, right += product.right_step) {
      Vector words[Vectors];
      HWY_UNROLL(4)
      for (int v = 0; v < Vectors; ++v) {
        words[v] = load(right + (v * vector_step), count);
      }
      HWY_UNROLL(24)
      for (int cell = 0; cell < Rows * Vectors; ++cell) {
        const Vector word = hn::Set(floats, left[cell / Vectors * product.left_row]);
        (*this)[cell] = add_products<A>((*this)[cell], word, words[cell % Vectors]);
      }
    }
  }

  /// The same in 16 bits, widened once for each run of words.
  HWY_INLINE void add_in_runs(const Product& product, const float*& left, const float*& right,
                              int depth, std::size_t count) {
    for (; depth > 0; depth -= Panels::run_words) {
      Tile run;
      run.add(product, left, right, std::min(depth, Panels::run_words), count);
      HWY_UNROLL(24)
      for (int cell = 0; cell < Rows * Vectors; ++cell) {
        const auto wide =
            hn::WidenMulPairwiseAdd(integers, hn::BitCast(shorts, run[cell]), hn::Set(shorts, 1));
        (*this)[cell] = hn::Add((*this)[cell], wide);
      }
    }
  }

  Sum<A> sums[Vectors][Rows];
};

/// `Rows` rows by `Vectors` vectors of a product.
template <Arithmetic A, int Rows, int Vectors>
HWY_INLINE void multiply_tile(const Product& product, int row, int column) {
  const std::size_t count = Vectors > 1 ? lanes : std::min(lanes, product.out.columns - column);
  const float* left = product.left + (row * product.left_row);
  const float* right = product.right.words + (column / Panels::width * product.right_panel) +
                       (column % Panels::width);
  Tile<A, Rows, Vectors> tile;
  if constexpr (sums_in_runs<A>) {
    tile.add_in_runs(product, left, right, product.depth, count);
  } else {
    tile.add(product, left, right, product.depth, count);
  }

  // These are copies, so that a store is not taken to have changed them.
  const Epilogue epilogue = product.epilogue;
  const Matrix out = product.out.row_block(row, Rows);
  const QuantizationParams* const row_params = product.row_params;
  const Vector floor = hn::Set(floats, epilogue.relu ? 0 : -std::numeric_limits<float>::infinity());
  HWY_UNROLL(4)
  for (int v = 0; v < Vectors; ++v) {
    const ColumnTerms terms = terms_of<A>(product, column + (v * lanes), count);
    HWY_UNROLL(6)
    for (int r = 0; r < Rows; ++r) {
      const std::span<float> cells = out[r].subspan(column + (v * lanes), count);
      const Vector value =
          dequantize<A>(tile.sums[v][r], terms, is_int8<A> ? &row_params[row + r] : nullptr);
      const Vector held = epilogue.accumulate ? load(cells, 0) : hn::Zero(floats);
      store(at_least(floor, hn::MulAdd(value, hn::Set(floats, epilogue.scale), held)), cells, 0);
    }
  }
}

/// One strip of columns, from `row` down.
template <Arithmetic A, int Vectors, int Rows = tallest_tile<A>>
HWY_NOINLINE void multiply_strip(const Product& product, int row, int column) {
  for (; row + Rows <= product.out.rows; row += Rows) {
    multiply_tile<A, Rows, Vectors>(product, row, column);
  }
  if constexpr (Rows > 1) {
    if (row < product.out.rows) {
      multiply_strip<A, Vectors, Rows - 1>(product, row, column);
    }
  }
}

/// All columns from `column`, in strips as wide as will fit.
template <Arithmetic A, int Vectors = widest_tile>
HWY_INLINE void multiply_strips(const Product& product, int column = 0) {
  constexpr int least = Vectors > 1 ? Vectors * lanes : 1;
  for (; column + least <= product.out.columns; column += Vectors * lanes) {
    multiply_strip<A, Vectors>(product, 0, column);
  }
  if constexpr (Vectors > 1) {
    multiply_strips<A, Vectors / 2>(product, column);
  }
}

void multiply_floats(ConstMatrix a, bool a_is_transposed, ConstMatrix b, Matrix out,
                     const Epilogue& epilogue) {
  const std::ptrdiff_t left_row = a_is_transposed ? 1 : a.stride;
  const std::ptrdiff_t left_step = a_is_transposed ? a.stride : 1;
  const Panels right{.words = b.data};
  multiply_strips<fp32>({a.data, left_row, left_step, nullptr, right, b.stride, Panels::width,
                         b.rows, out, epilogue});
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

// Rounding writes whole vectors, so a row of `words` needs room for a multiple of `lanes` numbers.

void round_to_bf16(ConstMatrix x, Matrix words) {
  constexpr hn::Rebind<hwy::bfloat16_t, decltype(floats)> narrow;
  for (int row = 0; row < x.rows; ++row) {
    for (int at = 0; at < x.columns; at += lanes) {
      hn::StoreU(hn::DemoteTo(narrow, load(x[row], at)), narrow,
                 reinterpret_cast<hwy::bfloat16_t*>(words[row].data()) + at);
    }
  }
}

/// Gives each row of `x` levels that divide its range into `steps`. A row that has NaN gets NaN.
void find_levels(ConstMatrix x, float steps, QuantizationParams* params) {
  for_each_group(x.rows, [&](auto group) HWY_ATTR {
    Vector least[group.count];
    Vector most[group.count];
    Vector sums[group.count];
    group.each([&](int own, int row)
                   HWY_ATTR { least[own] = most[own] = sums[own] = hn::Set(floats, x[row][0]); });
    for_each_vector(x.columns, [&](std::size_t at, std::size_t count) HWY_ATTR {
      group.each([&](int own, int row) HWY_ATTR {
        const Vector next = load(&x[row][at], count, least[own]);
        least[own] = hn::Min(least[own], next);
        most[own] = hn::Max(most[own], next);
        sums[own] = hn::Add(sums[own], next);  // Unlike Min and Max, it keeps NaN.
      });
    });
    group.each([&](int own, int row) HWY_ATTR {
      const float low = hn::ReduceMin(floats, least[own]);
      params[row] = {low, (hn::ReduceMax(floats, most[own]) - low) * (1 / steps)};
      if (HWY_UNLIKELY(!hn::AllFalse(floats, hn::IsNaN(sums[own])))) {
        params[row].low = std::numeric_limits<float>::quiet_NaN();
      }
    });
  });
}

void round_to_int8(ConstMatrix x, const QuantizationParams* params, Matrix words) {
  constexpr hn::RebindToUnsigned<decltype(floats)> bits;
  constexpr hn::Rebind<std::uint8_t, decltype(floats)> narrow;
  // A float this large has no fraction, so adding it leaves the nearest level in the lowest byte.
  const Vector whole = hn::Set(floats, 0x1.8p23F + lowest_level);
  for_each_group(x.rows, [&](auto group) HWY_ATTR {
    Vector lows[group.count];
    Vector gains[group.count];
    group.each([&](int own, int row) HWY_ATTR {
      lows[own] = hn::Set(floats, params[row].low);
      gains[own] = hn::Set(floats, params[row].step > 1e-32F ? 1 / params[row].step : 0);
    });
    for_each_vector(x.columns, [&](std::size_t at, std::size_t count) HWY_ATTR {
      group.each([&](int own, int row) HWY_ATTR {
        const Vector height = hn::Sub(load(&x[row][at], count, lows[own]), lows[own]);
        const auto level = hn::BitCast(bits, hn::MulAdd(height, gains[own], whole));
        hn::StoreU(hn::TruncateTo(narrow, level), narrow,
                   reinterpret_cast<std::uint8_t*>(words[row].data()) + at);
      });
    });
  });
}

/// At most `block_rows` rows.
template <Arithmetic A>
void multiply_block(ConstMatrix a, const Panels& b, Matrix out, const Epilogue& epilogue) {
  constexpr Precision rounded_to = A == bf16 ? Precision::bf16 : Precision::int8;
  const int depth = A == fp32 ? a.columns : hwy::DivCeil(a.columns, numbers_per_word(rounded_to));
  thread_local std::array<QuantizationParams, block_rows> row_params;
  if constexpr (A != fp32) {
    thread_local hwy::AlignedVector<float> storage;
    const auto stride = static_cast<std::ptrdiff_t>(hwy::RoundUpTo(depth, lanes));
    storage.resize(std::max<std::size_t>(storage.size(), block_rows * stride));
    const Matrix rounded{storage.data(), a.rows, depth, stride};
    if constexpr (A == bf16) {
      round_to_bf16(a, rounded);
    } else {
      // In blocks that stay in the first-level cache between the two passes.
      constexpr int rows_at_once = 16;
      for (int row = 0; row < a.rows; row += rows_at_once) {
        const ConstMatrix some = a.row_block(row, std::min(rows_at_once, a.rows - row));
        find_levels(some, level_steps<A>, &row_params[row]);
        round_to_int8(some, &row_params[row], rounded.row_block(row, some.rows));
      }
    }
    a = rounded;
  }
  multiply_strips<A>({a.data, a.stride, 1, row_params.data(), b, Panels::width,
                      depth * Panels::width, depth, out, epilogue});
}

void multiply_packed(ConstMatrix a, const Panels& b, Matrix out, const Epilogue& epilogue) {
  const std::array by_precision = {
      multiply_block<fp32>, multiply_block<bf16>,
      has_byte_dots() ? multiply_block<byte_dots> : multiply_block<byte_pairs>};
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

HWY_EXPORT(multiply_floats);
HWY_EXPORT(pack_bf16);
HWY_EXPORT(multiply_packed);

void multiply(ConstMatrix a, ConstMatrix b, Matrix out, const Epilogue& epilogue) {
  HWY_DYNAMIC_DISPATCH(multiply_floats)(a, /*a_is_transposed=*/false, b, out, epilogue);
}

void multiply_transposed(ConstMatrix a, ConstMatrix b, Matrix out, const Epilogue& epilogue) {
  HWY_DYNAMIC_DISPATCH(multiply_floats)(a, /*a_is_transposed=*/true, b, out, epilogue);
}

void pack_bf16(ConstMatrix b, float* words) {
  HWY_DYNAMIC_DISPATCH(pack_bf16)(b, words);
}

void multiply_packed(ConstMatrix a, const Panels& b, Matrix out, const Epilogue& epilogue) {
  HWY_DYNAMIC_DISPATCH(multiply_packed)(a, b, out, epilogue);
}

}  // namespace espalier::cpu
#endif
