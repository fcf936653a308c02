#pragma once

#include <hwy/aligned_allocator.h>
#include <span>
#include <vector>

#include "layers/kernels.h"

namespace espalier::cpu {

/// A linear layer whose weights are laid out once in the order that the product reads them.
class PackedLinear {
 public:
  /// `weight` has a row for each output.
  PackedLinear(ConstMatrix weight, std::span<const float> bias);

  /// out = x Wᵀ + b, and then the rest of `epilogue`, whose own bias is not used.
  void apply(ConstMatrix x, Matrix out, Epilogue epilogue = {}) const;

  int outputs() const { return static_cast<int>(bias_.size()); }

 private:
  /// Two AVX-512 vectors. A panel of 128 inputs then takes half of a 32 KiB cache.
  static constexpr int panel_width = 32;

  int inputs_;
  /// [panel][input][panel_width]
  hwy::AlignedVector<float> panels_;
  std::vector<float> bias_;
};

}  // namespace espalier::cpu
