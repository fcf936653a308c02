#pragma once

#include <span>

#include "layers/matrix.h"

// SIMD kernels, dispatched at run time. Each output is computed in an order that depends only on
// its own row, so a row has the same bits in any batch.
namespace espalier::cpu {

/// What happens to a product on its way out, in this order.
struct Epilogue {
  const float* bias = nullptr;
  /// Add what `out` held.
  bool accumulate = false;
  bool relu = false;
};

/// out = a b
void multiply(ConstMatrix a, ConstMatrix b, Matrix out, Epilogue epilogue = {});

float dot(std::span<const float> a, std::span<const float> b);

/// out += scale x
void add_scaled(std::span<const float> x, float scale, std::span<float> out);

void softmax(std::span<float> scores);

float log_sum_exp(std::span<const float> scores);

/// With libtorch's epsilon, 1e-5.
void layer_norm(std::span<const float> x, const float* gain, const float* bias,
                std::span<float> out);

/// One step of an LSTM. `gates` are the input, forget, cell and output gates before activation.
void lstm_cell(std::span<const float> gates, std::span<float> cell, std::span<float> hidden);

}  // namespace espalier::cpu
