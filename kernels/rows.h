#pragma once

#include <span>

#include "kernels/matrix.h"

// SIMD kernels over rows, dispatched at run time. A row has the same bits in any batch.
namespace espalier::cpu {

/// out[i] = x · matrix[rows[i]]
void dot_rows(std::span<const float> x, ConstMatrix matrix, std::span<const int> rows, float* out);

/// out = Σ weights[i] matrix[rows[i]]
void mix_rows(const float* weights, ConstMatrix matrix, std::span<const int> rows,
              std::span<float> out);

/// Each row of `a` times a matrix of its own. The first is `b`, and each further one starts `step`
/// numbers later. The sums have the same bits as those of `multiply`.
void multiply_each(ConstMatrix a, ConstMatrix b, std::ptrdiff_t step, Matrix out, bool accumulate);

/// out = a + b
void add(std::span<const float> a, std::span<const float> b, std::span<float> out);

/// out[j] = the largest of column j. There must be a row.
void column_maxima(ConstMatrix x, std::span<float> out);

/// `halves` is a table of 16-bit floats, as wide as `sums`. Each row of `sums` takes an equal share
/// of `ids`, and gets the sum of those rows of the table.
void sum_bags(const void* halves, std::span<const int> ids, Matrix sums);

/// Whether there is neither NaN nor infinity.
bool all_finite(ConstMatrix x);

/// In place.
void activate_rows(native::Activation activation, Matrix x);

/// out = xᵀ
void transpose(ConstMatrix x, Matrix out);

/// Of each row, in place.
void softmax_rows(Matrix scores);

float log_sum_exp(std::span<const float> scores);

/// The first of the largest logits, and its share of their softmax.
struct Likeliest {
  int place;
  float probability;
};
Likeliest likeliest(std::span<const float> logits);

/// In place, with `offset` added. There must be at least one score.
void log_softmax(std::span<float> scores, float offset = 0);

/// Of each row of `x`, plus that of `residual` if it has any.
void layer_norm(ConstMatrix x, ConstMatrix residual, const float* gain, const float* bias,
                Matrix out, float epsilon = 1e-5F);

/// One step of an LSTM. `gates` are the input, forget, cell and output gates before activation.
void lstm_cell(std::span<const float> gates, std::span<float> cell, std::span<float> hidden);

}  // namespace espalier::cpu
