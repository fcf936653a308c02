#include "kernels/rows.h"

#include "kernels/targets.h"

#include <hwy/cache_control.h>
#include <algorithm>
#include <cmath>
#include <limits>

// Highway includes this file again for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/rows.cpp"
#include <hwy/foreach_target.h>

// Highway has this from version 1.4 on.
#if __has_include(<hwy/contrib/math/fast_math-inl.h>)
#include <hwy/contrib/math/fast_math-inl.h>
#else
#include <hwy/contrib/math/math-inl.h>
#endif

#include "kernels/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace espalier::cpu::HWY_NAMESPACE {
namespace {

void dot_rows(std::span<const float> x, ConstMatrix matrix, std::span<const int> rows, float* out) {
  for_each_group(static_cast<int>(rows.size()), [&](auto group) HWY_ATTR {
    Vector sums[group.count];
    group.each([&](int own, int) HWY_ATTR { sums[own] = hn::Zero(floats); });
    for_each_vector(x.size(), [&](std::size_t at, std::size_t count) HWY_ATTR {
      const Vector numbers = load(&x[at], count);
      group.each([&](int own, int index) HWY_ATTR {
        sums[own] = hn::MulAdd(numbers, load(&matrix[rows[index]][at], count), sums[own]);
      });
    });
    group.each([&](int own, int index) HWY_ATTR { out[index] = hn::ReduceSum(floats, sums[own]); });
  });
}

void mix_rows(const float* weights, ConstMatrix matrix, std::span<const int> rows,
              std::span<float> out) {
  for (std::size_t at = 0; at < out.size(); at += lanes) {
    Vector sum = hn::Zero(floats);
    for (const float* weight = weights; const int index : rows) {
      sum = hn::MulAdd(hn::Set(floats, *weight++), load(matrix[index], at), sum);
    }
    store(sum, out, at);
  }
}

void multiply_each(ConstMatrix a, ConstMatrix b, std::ptrdiff_t step, Matrix out, bool accumulate) {
  for_each_group(a.rows, [&](auto group) HWY_ATTR {
    for_each_vector(out.columns, [&](std::size_t at, std::size_t count) HWY_ATTR {
      Vector sums[group.count];
      group.each([&](int own, int) HWY_ATTR { sums[own] = hn::Zero(floats); });
      for (int k = 0; k < b.rows; ++k) {
        group.each([&](int own, int row) HWY_ATTR {
          const Vector numbers = load(&b[k][at] + (row * step), count);
          sums[own] = hn::MulAdd(hn::Set(floats, a[row][k]), numbers, sums[own]);
        });
      }
      group.each([&](int own, int row) HWY_ATTR {
        float* const cells = &out[row][at];
        store(accumulate ? hn::Add(sums[own], load(cells, count)) : sums[own], cells, count);
      });
    });
  });
}

void add(std::span<const float> a, std::span<const float> b, std::span<float> out) {
  for (std::size_t at = 0; at < out.size(); at += lanes) {
    store(hn::Add(load(a, at), load(b, at)), out, at);
  }
}

void column_maxima(ConstMatrix x, std::span<float> out) {
  for (std::size_t at = 0; at < out.size(); at += lanes) {
    Vector largest = load(x[0], at);
    for (int row = 1; row < x.rows; ++row) {
      largest = hn::Max(largest, load(x[row], at));
    }
    store(largest, out, at);
  }
}

void sum_bags(const void* halves, std::span<const int> ids, Matrix sums) {
  // A table is larger than the cache, so the rows of a later bag are fetched during this one.
  constexpr std::size_t bags_ahead = 4;
  constexpr hn::Rebind<hwy::float16_t, decltype(floats)> narrow;
  const auto* const table = static_cast<const hwy::float16_t*>(halves);
  const std::size_t width = sums.columns;
  for (int bag = 0; bag < sums.rows; ++bag) {
    const std::size_t size = ids.size() / sums.rows;
    for (std::size_t at = 0; at < width; at += lanes) {
      Vector sum = hn::Zero(floats);
      for (std::size_t index = bag * size; index < (bag + 1) * size; ++index) {
        const int later = ids[std::min(index + (bags_ahead * size), ids.size() - 1)];
        hwy::Prefetch(table + (later * width) + at);
        const hwy::float16_t* const numbers = table + (ids[index] * width) + at;
        const auto next = HWY_LIKELY(width - at >= lanes) ? hn::LoadU(narrow, numbers)
                                                          : hn::LoadN(narrow, numbers, width - at);
        sum = hn::Add(sum, hn::PromoteTo(floats, next));
      }
      store(sum, sums[bag], at);
    }
  }
}

bool all_finite(ConstMatrix x) {
  auto finite = hn::IsFinite(hn::Zero(floats));
  for (int row = 0; row < x.rows; ++row) {
    for (int at = 0; at < x.columns; at += lanes) {
      finite = hn::And(finite, hn::IsFinite(load(x[row], at)));
    }
  }
  return hn::AllTrue(floats, finite);
}

constexpr int square_side = 4;

HWY_INLINE void transpose_square(ConstMatrix x, int row, int column, Matrix out) {
  constexpr hn::FixedTag<float, square_side> quad;
  const auto a = hn::LoadU(quad, &x[row][column]);
  const auto b = hn::LoadU(quad, &x[row + 1][column]);
  const auto c = hn::LoadU(quad, &x[row + 2][column]);
  const auto d = hn::LoadU(quad, &x[row + 3][column]);
  const auto ac_low = hn::InterleaveLower(quad, a, c);
  const auto bd_low = hn::InterleaveLower(quad, b, d);
  const auto ac_high = hn::InterleaveUpper(quad, a, c);
  const auto bd_high = hn::InterleaveUpper(quad, b, d);
  hn::StoreU(hn::InterleaveLower(quad, ac_low, bd_low), quad, &out[column][row]);
  hn::StoreU(hn::InterleaveUpper(quad, ac_low, bd_low), quad, &out[column + 1][row]);
  hn::StoreU(hn::InterleaveLower(quad, ac_high, bd_high), quad, &out[column + 2][row]);
  hn::StoreU(hn::InterleaveUpper(quad, ac_high, bd_high), quad, &out[column + 3][row]);
}

void transpose(ConstMatrix x, Matrix out) {
  if (x.rows < square_side || x.columns < square_side) {
    for (int cell = 0; cell < x.rows * x.columns; ++cell) {
      out[cell % x.columns][cell / x.columns] = x[cell / x.columns][cell % x.columns];
    }
    return;
  }
  // A band of so many rows fills whole cache lines of `out`, while its own stay in the cache.
  constexpr int band_rows = 16;
  for (int band = 0; band < x.rows; band += band_rows) {
    for (int left = 0; left < x.columns; left += square_side) {
      for (int top = band; top < std::min(x.rows, band + band_rows); top += square_side) {
        // The last square overlaps the one before it, rather than being short.
        transpose_square(x, std::min(top, x.rows - square_side),
                         std::min(left, x.columns - square_side), out);
      }
    }
  }
}

constexpr float impossible = -std::numeric_limits<float>::infinity();

HWY_INLINE Vector largest_of(std::span<const float> scores) {
  Vector largest = load(scores, 0, impossible);
  for (std::size_t at = lanes; at < scores.size(); at += lanes) {
    largest = hn::Max(largest, load(scores, at, impossible));
  }
  return hn::MaxOfLanes(floats, largest);
}

/// Beyond this power of e, products would turn subnormal, which is slow.
constexpr float furthest_power = 60;

/// e^x, within seven millionths, for an x that is at most `furthest_power`.
HWY_INLINE Vector exp(Vector x) {
  const Vector bounded = at_least(hn::Set(floats, -furthest_power), x);
#if __has_include(<hwy/contrib/math/fast_math-inl.h>)
  return hn::FastExp</*kHandleSubnormals=*/false>(floats, bounded);
#else
  return hn::Exp(floats, bounded);
#endif
}

void softmax_rows(Matrix scores) {
  // The last vector stays in its register, because a short store is slow to read back.
  const int last = (scores.columns - 1) / lanes * lanes;
  for_each_group(scores.rows, [&](auto group) HWY_ATTR {
    Vector largest[group.count];
    Vector tails[group.count];
    Vector sums[group.count];
    group.each([&](int own, int row) HWY_ATTR { largest[own] = largest_of(scores[row]); });
    group.each([&](int own, int row) HWY_ATTR {
      sums[own] = tails[own] = exp(hn::Sub(load(scores[row], last, impossible), largest[own]));
    });
    for (int at = 0; at < last; at += lanes) {
      group.each([&](int own, int row) HWY_ATTR {
        const Vector weights = exp(hn::Sub(hn::LoadU(floats, &scores[row][at]), largest[own]));
        sums[own] = hn::Add(sums[own], weights);
        hn::StoreU(weights, floats, &scores[row][at]);
      });
    }
    Vector scales[group.count];
    group.each([&](int own, int) HWY_ATTR {
      scales[own] = hn::Set(floats, 1 / hn::ReduceSum(floats, sums[own]));
    });
    group.each([&](int own, int row) HWY_ATTR {
      for (int at = 0; at < last; at += lanes) {
        float* const cells = &scores[row][at];
        hn::StoreU(hn::Mul(hn::LoadU(floats, cells), scales[own]), floats, cells);
      }
      store(hn::Mul(tails[own], scales[own]), scores[row], last);
    });
  });
}

float log_sum_exp(std::span<const float> scores) {
  const Vector largest = largest_of(scores);
  Vector sum = hn::Zero(floats);
  for (std::size_t at = 0; at < scores.size(); at += lanes) {
    sum = hn::Add(sum, exp(hn::Sub(load(scores, at, impossible), largest)));
  }
  return hn::GetLane(largest) + std::log(hn::ReduceSum(floats, sum));
}

Likeliest likeliest(std::span<const float> logits) {
  const Vector largest = largest_of(logits);
  Vector sum = hn::Zero(floats);
  int place = -1;
  for (std::size_t at = 0; at < logits.size(); at += lanes) {
    const Vector some = load(logits, at, impossible);
    sum = hn::Add(sum, exp(hn::Sub(some, largest)));
    if (const auto lane = hn::FindFirstTrue(floats, hn::Eq(some, largest));
        lane >= 0 && place < 0) {
      place = static_cast<int>(at + lane);
    }
  }
  return {std::max(place, 0), std::min(1 / hn::ReduceSum(floats, sum), 1.0F)};
}

void log_softmax(std::span<float> scores, float offset) {
  const Vector total = hn::Set(floats, scores.size() == 1 ? scores[0] : log_sum_exp(scores));
  for (std::size_t at = 0; at < scores.size(); at += lanes) {
    store(hn::Add(hn::Sub(load(scores, at), total), hn::Set(floats, offset)), scores, at);
  }
}

void layer_norm(ConstMatrix x, ConstMatrix residual, const float* gain, const float* bias,
                Matrix out, float epsilon) {
  const Vector share = hn::Set(floats, 1 / static_cast<float>(x.columns));
  for_each_group(x.rows, [&](auto group) HWY_ATTR {
    Vector means[group.count];
    Vector squares[group.count];
    Vector scales[group.count];
    group.each([&](int own, int) HWY_ATTR { means[own] = squares[own] = hn::Zero(floats); });
    for_each_vector(x.columns, [&](std::size_t at, std::size_t count) HWY_ATTR {
      group.each([&](int own, int row) HWY_ATTR {
        Vector sum = load(&x[row][at], count);
        sum = residual.rows > 0 ? hn::Add(sum, load(&residual[row][at], count)) : sum;
        store(sum, &out[row][at], count);
        means[own] = hn::Add(means[own], sum);
      });
    });
    group.each([&](int own, int)
                   HWY_ATTR { means[own] = hn::Mul(hn::SumOfLanes(floats, means[own]), share); });
    for_each_vector(x.columns, [&](std::size_t at, std::size_t count) HWY_ATTR {
      group.each([&](int own, int row) HWY_ATTR {
        const Vector deviation = hn::Sub(load(&out[row][at], count, means[own]), means[own]);
        squares[own] = hn::MulAdd(deviation, deviation, squares[own]);
      });
    });
    group.each([&](int own, int) HWY_ATTR {
      const float variance = hn::ReduceSum(floats, squares[own]) * hn::GetLane(share);
      scales[own] = hn::Set(floats, 1 / std::sqrt(variance + epsilon));
    });
    for_each_vector(x.columns, [&](std::size_t at, std::size_t count) HWY_ATTR {
      const Vector gains = load(gain + at, count);
      const Vector biases = load(bias + at, count);
      group.each([&](int own, int row) HWY_ATTR {
        const Vector normal = hn::Mul(hn::Sub(load(&out[row][at], count), means[own]), scales[own]);
        store(hn::MulAdd(normal, gains, biases), &out[row][at], count);
      });
    });
  });
}

/// e^-x, held where a product of two such stays finite.
HWY_INLINE Vector decay(Vector x) {
  return exp(hn::Neg(at_least(hn::Set(floats, -furthest_power / 2), x)));
}

/// sigmoid(gate) tanh(x), with one division.
HWY_INLINE Vector gated_tanh(Vector gate, Vector x) {
  const Vector one = hn::Set(floats, 1);
  const Vector twice = decay(hn::Add(x, x));
  return hn::Div(hn::Sub(one, twice), hn::Mul(hn::Add(one, twice), hn::Add(one, decay(gate))));
}

void lstm_cell(std::span<const float> gates, std::span<float> cell, std::span<float> hidden) {
  const std::size_t width = cell.size();
  for (std::size_t at = 0; at < width; at += lanes) {
    const Vector input = load(gates.first(width), at);
    const Vector forget = load(gates.subspan(width, width), at);
    const Vector update = load(gates.subspan(2 * width, width), at);
    const Vector kept = hn::Div(load(cell, at), hn::Add(hn::Set(floats, 1), decay(forget)));
    store(hn::Add(kept, gated_tanh(input, update)), cell, at);
  }
  for (std::size_t at = 0; at < width; at += lanes) {
    store(gated_tanh(load(gates.last(width), at), load(cell, at)), hidden, at);
  }
}

/// GELU, which is x Φ(x), with the normal distribution's tail from Abramowitz and Stegun's
/// formula 26.2.17.
HWY_INLINE Vector gaussian_gate(Vector x) {
  const Vector one = hn::Set(floats, 1);
  const Vector t = hn::Div(one, hn::MulAdd(hn::Abs(x), hn::Set(floats, 0.2316419F), one));
  Vector series = hn::Zero(floats);
  for (const float term :
       {1.330274429F, -1.821255978F, 1.781477937F, -0.356563782F, 0.319381530F}) {
    series = hn::Mul(hn::Add(series, hn::Set(floats, term)), t);
  }
  const Vector density =
      hn::Mul(exp(hn::Mul(hn::Mul(x, x), hn::Set(floats, -0.5F))), hn::Set(floats, 0.39894228F));
  const Vector tail = hn::Mul(density, series);
  return hn::Mul(x, hn::IfNegativeThenElse(x, tail, hn::Sub(one, tail)));
}

HWY_INLINE Vector activated(native::Activation activation, Vector x) {
  using enum native::Activation;
  const Vector zero = hn::Zero(floats);
  const Vector one = hn::Set(floats, 1);
  switch (activation) {
    case relu:
      return at_least(zero, x);
    case elu:
      return hn::IfNegativeThenElse(x, hn::Sub(exp(hn::Min(zero, x)), one), x);
    case gelu:
      return gaussian_gate(x);
    case sigmoid:
      return hn::Div(one, hn::Add(one, decay(x)));
    case tanh:
      break;
  }
  const Vector twice = decay(hn::Add(x, x));
  return hn::Div(hn::Sub(one, twice), hn::Add(one, twice));
}

void activate_rows(native::Activation activation, Matrix x) {
  for (int row = 0; row < x.rows; ++row) {
    for (int at = 0; at < x.columns; at += lanes) {
      store(activated(activation, load(x[row], at)), x[row], at);
    }
  }
}

}  // namespace
}  // namespace espalier::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace espalier::cpu {

HWY_EXPORT(dot_rows);
HWY_EXPORT(mix_rows);
HWY_EXPORT(multiply_each);
HWY_EXPORT(add);
HWY_EXPORT(column_maxima);
HWY_EXPORT(likeliest);
HWY_EXPORT(sum_bags);
HWY_EXPORT(all_finite);
HWY_EXPORT(activate_rows);
HWY_EXPORT(transpose);
HWY_EXPORT(softmax_rows);
HWY_EXPORT(log_sum_exp);
HWY_EXPORT(log_softmax);
HWY_EXPORT(layer_norm);
HWY_EXPORT(lstm_cell);

void dot_rows(std::span<const float> x, ConstMatrix matrix, std::span<const int> rows, float* out) {
  HWY_DYNAMIC_DISPATCH(dot_rows)(x, matrix, rows, out);
}

void mix_rows(const float* weights, ConstMatrix matrix, std::span<const int> rows,
              std::span<float> out) {
  HWY_DYNAMIC_DISPATCH(mix_rows)(weights, matrix, rows, out);
}

void multiply_each(ConstMatrix a, ConstMatrix b, std::ptrdiff_t step, Matrix out, bool accumulate) {
  HWY_DYNAMIC_DISPATCH(multiply_each)(a, b, step, out, accumulate);
}

void add(std::span<const float> a, std::span<const float> b, std::span<float> out) {
  HWY_DYNAMIC_DISPATCH(add)(a, b, out);
}

void column_maxima(ConstMatrix x, std::span<float> out) {
  HWY_DYNAMIC_DISPATCH(column_maxima)(x, out);
}

void sum_bags(const void* halves, std::span<const int> ids, Matrix sums) {
  HWY_DYNAMIC_DISPATCH(sum_bags)(halves, ids, sums);
}

bool all_finite(ConstMatrix x) {
  return HWY_DYNAMIC_DISPATCH(all_finite)(x);
}

void activate_rows(native::Activation activation, Matrix x) {
  HWY_DYNAMIC_DISPATCH(activate_rows)(activation, x);
}

void transpose(ConstMatrix x, Matrix out) {
  HWY_DYNAMIC_DISPATCH(transpose)(x, out);
}

void softmax_rows(Matrix scores) {
  HWY_DYNAMIC_DISPATCH(softmax_rows)(scores);
}

float log_sum_exp(std::span<const float> scores) {
  return HWY_DYNAMIC_DISPATCH(log_sum_exp)(scores);
}

Likeliest likeliest(std::span<const float> logits) {
  return HWY_DYNAMIC_DISPATCH(likeliest)(logits);
}

void log_softmax(std::span<float> scores, float offset) {
  HWY_DYNAMIC_DISPATCH(log_softmax)(scores, offset);
}

void layer_norm(ConstMatrix x, ConstMatrix residual, const float* gain, const float* bias,
                Matrix out, float epsilon) {
  HWY_DYNAMIC_DISPATCH(layer_norm)(x, residual, gain, bias, out, epsilon);
}

void lstm_cell(std::span<const float> gates, std::span<float> cell, std::span<float> hidden) {
  HWY_DYNAMIC_DISPATCH(lstm_cell)(gates, cell, hidden);
}

}  // namespace espalier::cpu
#endif
