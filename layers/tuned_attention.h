#pragma once

#include "espalier/layers.h"
#include "kernels/attention.h"

// The kernels' attention, for a layer that `layers::tune` has been through.
namespace espalier::cpu {

/// `keys_values` is [B, m, 2 d].
layers::AttentionMemory lay_out(const at::Tensor& keys_values, std::int64_t heads);

/// The first `length` keys and values of one utterance of `memory`.
AttentionHeads heads_of(const layers::AttentionMemory& memory, int utterance, int length);

/// `queries` are [B, n, d], contiguous and already scaled.
at::Tensor attend(const at::Tensor& queries, const layers::AttentionMemory& memory,
                  const layers::PairTerms& terms);

}  // namespace espalier::cpu
