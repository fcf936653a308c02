#pragma once

#include <vector>

#include "espalier/layers.h"
#include "kernels/packed_linear.h"

// Attention on the CPU's kernels. Queries are [B, n, d], contiguous and already scaled.
namespace espalier::cpu {

/// A memory that every utterance reads, as the weights of two linear layers for each head.
class PackedMemory {
 public:
  PackedMemory(const layers::AttentionMemory& memory, Precision precision);

  at::Tensor attend(const at::Tensor& queries) const;

 private:
  std::vector<PackedLinear> keys_;
  std::vector<PackedLinear> values_;
};

/// `keys_values` is [B, m, 2 d].
layers::AttentionMemory lay_out(const at::Tensor& keys_values, std::int64_t heads);

at::Tensor attend(const at::Tensor& queries, const layers::AttentionMemory& memory,
                  const layers::PairTerms& terms);

}  // namespace espalier::cpu
