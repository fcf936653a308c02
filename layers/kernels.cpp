#include "layers/kernels.h"

#include <algorithm>
#include <cmath>
#include <limits>

// The tiles keep vectors in arrays, which scalable instruction sets do not allow. The other targets
// left out add nothing for floats.
#define HWY_DISABLED_TARGETS                                                                   \
  (HWY_ALL_SVE | HWY_RVV | HWY_SSSE3 | HWY_SSE4 | HWY_AVX3_DL | HWY_AVX3_ZEN4 | HWY_AVX3_SPR | \
   HWY_AVX10_2)

// Highway includes this file again for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "layers/kernels.cpp"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace espalier::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
constexpr hn::ScalableTag<float> floats;
constexpr int lanes = hn::MaxLanes(floats);
using Vector = hn::Vec<decltype(floats)>;

/// The vector at `at`, with `fill` in the lanes past the end.
HWY_INLINE Vector load(std::span<const float> values, std::size_t at, float fill = 0) {
  const std::size_t left = values.size() - at;
  return left >= lanes ? hn::LoadU(floats, &values[at])
                       : hn::LoadNOr(hn::Set(floats, fill), floats, &values[at], left);
}

HWY_INLINE void store(Vector vector, std::span<float> values, std::size_t at) {
  if (const std::size_t left = values.size() - at; left >= lanes) {
    hn::StoreU(vector, floats, &values[at]);
  } else {
    hn::StoreN(vector, floats, &values[at], left);
  }
}

/// `Rows` rows by `Vectors` vectors of a product, summed in registers. Unless `Whole`, the last
/// vector may be short.
template <int Rows, int Vectors, bool Whole>
HWY_INLINE void multiply_tile(ConstMatrix a, ConstMatrix b, Matrix out, const Epilogue& epilogue) {
  Vector sums[Rows][Vectors];
  HWY_UNROLL(12)
  for (int cell = 0; cell < Rows * Vectors; ++cell) {
    sums[cell / Vectors][cell % Vectors] = hn::Zero(floats);
  }
  for (int k = 0; k < a.columns; ++k) {
    Vector right[Vectors];
    HWY_UNROLL(2)
    for (int v = 0; v < Vectors; ++v) {
      right[v] = Whole ? hn::LoadU(floats, &b[k][v * lanes]) : load(b[k], v * lanes);
    }
    HWY_UNROLL(12)
    for (int cell = 0; cell < Rows * Vectors; ++cell) {
      Vector& sum = sums[cell / Vectors][cell % Vectors];
      sum = hn::MulAdd(hn::Set(floats, a[cell / Vectors][k]), right[cell % Vectors], sum);
    }
  }
  const int columns = Whole ? Vectors * lanes : out.columns;
  HWY_UNROLL(12)
  for (int cell = 0; cell < Rows * Vectors; ++cell) {
    const std::span<float> row = out[cell / Vectors].first(columns);
    const int at = cell % Vectors * lanes;
    Vector sum = sums[cell / Vectors][cell % Vectors];
    if (epilogue.bias != nullptr) {
      sum = hn::Add(sum, load({epilogue.bias, row.size()}, at));
    }
    if (epilogue.accumulate) {
      sum = hn::Add(sum, load(row, at));
    }
    store(epilogue.relu ? hn::ZeroIfNegative(sum) : sum, row, at);
  }
}

/// All rows of one strip of columns. Six rows by two vectors fill AVX2's sixteen registers.
template <int Vectors, bool Whole, int Rows = 6>
void multiply_strip(ConstMatrix a, ConstMatrix b, Matrix out, const Epilogue& epilogue) {
  int row = 0;
  for (; row + Rows <= a.rows; row += Rows) {
    multiply_tile<Rows, Vectors, Whole>(a.row_block(row, Rows), b, out.row_block(row, Rows),
                                        epilogue);
  }
  if constexpr (Rows > 1) {
    if (const int left = a.rows - row; left > 0) {
      multiply_strip<Vectors, Whole, Rows - 1>(a.row_block(row, left), b, out.row_block(row, left),
                                               epilogue);
    }
  }
}

void multiply(ConstMatrix a, ConstMatrix b, Matrix out, Epilogue epilogue) {
  for (int column = 0; column < b.columns;) {
    const bool whole = b.columns - column >= 2 * lanes;
    const int width = whole ? 2 * lanes : std::min(lanes, b.columns - column);
    const auto strip = whole ? multiply_strip<2, true> : multiply_strip<1, false>;
    strip(a, b.column_block(column, width), out.column_block(column, width), epilogue);
    column += width;
    epilogue.bias = epilogue.bias == nullptr ? nullptr : epilogue.bias + width;
  }
}

float dot(std::span<const float> a, std::span<const float> b) {
  Vector even = hn::Zero(floats);
  Vector odd = even;
  std::size_t at = 0;
  for (; at + (2 * lanes) <= a.size(); at += 2 * lanes) {
    even = hn::MulAdd(hn::LoadU(floats, &a[at]), hn::LoadU(floats, &b[at]), even);
    odd = hn::MulAdd(hn::LoadU(floats, &a[at + lanes]), hn::LoadU(floats, &b[at + lanes]), odd);
  }
  for (; at < a.size(); at += lanes) {
    even = hn::MulAdd(load(a, at), load(b, at), even);
  }
  return hn::ReduceSum(floats, hn::Add(even, odd));
}

void add_scaled(std::span<const float> x, float scale, std::span<float> out) {
  for (std::size_t at = 0; at < x.size(); at += lanes) {
    store(hn::MulAdd(load(x, at), hn::Set(floats, scale), load(out, at)), out, at);
  }
}

constexpr float impossible = -std::numeric_limits<float>::infinity();

HWY_INLINE Vector largest_of(std::span<const float> scores) {
  Vector largest = hn::Set(floats, impossible);
  for (std::size_t at = 0; at < scores.size(); at += lanes) {
    largest = hn::Max(largest, load(scores, at, impossible));
  }
  return hn::MaxOfLanes(floats, largest);
}

/// e^x, and 0 where that would be so small that products with it turn subnormal, which is slow.
HWY_INLINE Vector exp_or_zero(Vector x) {
  const Vector least = hn::Set(floats, -60);
  return hn::IfThenElseZero(hn::Ge(x, least), hn::Exp(floats, hn::Max(x, least)));
}

void softmax(std::span<float> scores) {
  const Vector largest = largest_of(scores);
  Vector sum = hn::Zero(floats);
  for (std::size_t at = 0; at < scores.size(); at += lanes) {
    const Vector weight = exp_or_zero(hn::Sub(load(scores, at, impossible), largest));
    sum = hn::Add(sum, weight);
    store(weight, scores, at);
  }
  const Vector scale = hn::Set(floats, 1 / hn::ReduceSum(floats, sum));
  for (std::size_t at = 0; at < scores.size(); at += lanes) {
    store(hn::Mul(load(scores, at), scale), scores, at);
  }
}

float log_sum_exp(std::span<const float> scores) {
  const Vector largest = largest_of(scores);
  Vector sum = hn::Zero(floats);
  for (std::size_t at = 0; at < scores.size(); at += lanes) {
    sum = hn::Add(sum, exp_or_zero(hn::Sub(load(scores, at, impossible), largest)));
  }
  return hn::GetLane(largest) + std::log(hn::ReduceSum(floats, sum));
}

void layer_norm(std::span<const float> x, const float* gain, const float* bias,
                std::span<float> out) {
  const auto count = static_cast<float>(x.size());
  Vector sum = hn::Zero(floats);
  for (std::size_t at = 0; at < x.size(); at += lanes) {
    sum = hn::Add(sum, load(x, at));
  }
  const float mean = hn::ReduceSum(floats, sum) / count;
  const Vector means = hn::Set(floats, mean);
  Vector squares = hn::Zero(floats);
  for (std::size_t at = 0; at < x.size(); at += lanes) {
    const Vector deviation = hn::Sub(load(x, at, mean), means);
    squares = hn::MulAdd(deviation, deviation, squares);
  }
  const Vector scale =
      hn::Set(floats, 1 / std::sqrt((hn::ReduceSum(floats, squares) / count) + 1e-5F));
  for (std::size_t at = 0; at < x.size(); at += lanes) {
    const Vector normal = hn::Mul(hn::Sub(load(x, at), means), scale);
    store(hn::MulAdd(normal, load({gain, x.size()}, at), load({bias, x.size()}, at)), out, at);
  }
}

HWY_INLINE Vector sigmoid(Vector x) {
  const Vector one = hn::Set(floats, 1);
  return hn::Div(one, hn::Add(one, exp_or_zero(hn::Min(hn::Neg(x), hn::Set(floats, 60)))));
}

HWY_INLINE Vector tanh(Vector x) {
  return hn::MulSub(hn::Set(floats, 2), sigmoid(hn::Add(x, x)), hn::Set(floats, 1));
}

void lstm_cell(std::span<const float> gates, std::span<float> cell, std::span<float> hidden) {
  const std::size_t width = cell.size();
  for (std::size_t at = 0; at < width; at += lanes) {
    const Vector input = sigmoid(load(gates.first(width), at));
    const Vector forget = sigmoid(load(gates.subspan(width, width), at));
    const Vector update = tanh(load(gates.subspan(2 * width, width), at));
    const Vector output = sigmoid(load(gates.last(width), at));
    const Vector next = hn::MulAdd(forget, load(cell, at), hn::Mul(input, update));
    store(next, cell, at);
    store(hn::Mul(output, tanh(next)), hidden, at);
  }
}

}  // namespace
}  // namespace espalier::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace espalier::cpu {

HWY_EXPORT(multiply);
HWY_EXPORT(dot);
HWY_EXPORT(add_scaled);
HWY_EXPORT(softmax);
HWY_EXPORT(log_sum_exp);
HWY_EXPORT(layer_norm);
HWY_EXPORT(lstm_cell);

void multiply(ConstMatrix a, ConstMatrix b, Matrix out, Epilogue epilogue) {
  HWY_DYNAMIC_DISPATCH(multiply)(a, b, out, epilogue);
}

float dot(std::span<const float> a, std::span<const float> b) {
  return HWY_DYNAMIC_DISPATCH(dot)(a, b);
}

void add_scaled(std::span<const float> x, float scale, std::span<float> out) {
  HWY_DYNAMIC_DISPATCH(add_scaled)(x, scale, out);
}

void softmax(std::span<float> scores) {
  HWY_DYNAMIC_DISPATCH(softmax)(scores);
}

float log_sum_exp(std::span<const float> scores) {
  return HWY_DYNAMIC_DISPATCH(log_sum_exp)(scores);
}

void layer_norm(std::span<const float> x, const float* gain, const float* bias,
                std::span<float> out) {
  HWY_DYNAMIC_DISPATCH(layer_norm)(x, gain, bias, out);
}

void lstm_cell(std::span<const float> gates, std::span<float> cell, std::span<float> hidden) {
  HWY_DYNAMIC_DISPATCH(lstm_cell)(gates, cell, hidden);
}

}  // namespace espalier::cpu
#endif
