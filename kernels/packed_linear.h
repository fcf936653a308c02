#pragma once

#include <hwy/aligned_allocator.h>
#include <span>
#include <vector>

#include "kernels/products.h"

namespace espalier::cpu {

/// A linear layer whose weights are rounded and laid out once, as the product reads them.
class PackedLinear {
 public:
  /// `weight` has a row for each output. `bias` may be empty.
  PackedLinear(ConstMatrix weight, std::span<const float> bias, Precision precision);

  /// out = x Wᵀ + b, and then the rest of `epilogue`, whose own bias is not used.
  void apply(ConstMatrix x, Matrix out, Epilogue epilogue = {}) const;

  int inputs() const { return inputs_; }
  int outputs() const { return outputs_; }
  Precision precision() const { return precision_; }

 private:
  /// One output's weights as words.
  void round(std::span<const float> weights, int output, std::span<float> words);

  int inputs_;
  int outputs_;
  Precision precision_;
  std::vector<float> bias_;
  /// As Panels has them.
  hwy::AlignedVector<float> words_;
  std::vector<float> scales_;
  std::vector<float> sums_;
};

}  // namespace espalier::cpu
