#pragma once

#include "espalier/layers.h"

namespace espalier::birgat {

/// Section 3.2: the three blocks of one layer, each with its residual connection and norm. Tokens
/// and items go through the same weights. Every `x` is [B, n, d].
class LayerImpl : public torch::nn::Module {
 public:
  LayerImpl(std::int64_t width, std::int64_t heads, std::int64_t inner_width, double dropout,
            bool crosses);

  /// Section 3.2.1. `lengths` may be undefined.
  torch::Tensor attend_to_self(const torch::Tensor& x, const torch::Tensor& lengths,
                               const layers::PairTerms& relations) const;

  /// Section 3.2.2: `offer` makes one side ready for the other to `attend_across` to.
  layers::AttentionMemory offer(const torch::Tensor& x, const torch::Tensor& lengths = {}) const;
  /// For an `x` of [1, n, d] that no utterance affects.
  layers::AttentionMemory offer_to_all(const torch::Tensor& x) const;
  torch::Tensor attend_across(const torch::Tensor& x, const layers::AttentionMemory& other) const;

  torch::Tensor feed_forward(const torch::Tensor& x) const;

 private:
  torch::Tensor add_and_norm(const torch::Tensor& x, const torch::Tensor& update,
                             const layers::Norm& norm) const;

  double dropout_;
  layers::Attention self_ = nullptr;
  layers::Attention cross_ = nullptr;
  layers::Linear expand_ = nullptr;
  layers::Linear contract_ = nullptr;
  layers::Norm self_norm_ = nullptr;
  layers::Norm cross_norm_ = nullptr;
  layers::Norm feed_norm_ = nullptr;
};
TORCH_MODULE(Layer);

}  // namespace espalier::birgat
