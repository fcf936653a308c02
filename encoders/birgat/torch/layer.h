#pragma once

#include <optional>

#include "birgat/config.h"
#include "espalier/transformer.h"

namespace espalier::birgat {

/// Section 3.2: the three blocks of one layer, each with its residual connection and norm. Tokens
/// and items go through the same weights. Every `x` is [B, n, d].
class LayerImpl : public torch::nn::Module {
 public:
  explicit LayerImpl(const Config& config);

  /// Section 3.2.1. `lengths` may be undefined.
  torch::Tensor attend_to_self(const torch::Tensor& x, const torch::Tensor& lengths,
                               const layers::PairTerms& relations) const;
  /// The same along the ontology's `edges`, or all to all if there are none.
  torch::Tensor attend_among_items(const torch::Tensor& x,
                                   const std::optional<layers::Edges>& edges) const;

  /// Section 3.2.2: `x` attends to the other side, which `cross` has projected.
  torch::Tensor cross_attend(const torch::Tensor& x, const layers::AttentionMemory& other) const;

  torch::Tensor feed_forward(const torch::Tensor& x) const;

  Transformer::Layer as_transformer_layer(const layers::AttentionMemory& items) const {
    return {self_, self_norm_, cross, items, cross_norm_, expand_, contract_, feed_norm_};
  }

  /// Null unless tokens attend to items.
  layers::Attention cross = nullptr;

 private:
  torch::Tensor add_and_norm(const torch::Tensor& x, const torch::Tensor& update,
                             const layers::Norm& norm) const;

  double dropout_;
  layers::Attention self_ = nullptr;
  layers::Linear expand_ = nullptr;
  layers::Linear contract_ = nullptr;
  layers::Norm self_norm_ = nullptr;
  layers::Norm cross_norm_ = nullptr;
  layers::Norm feed_norm_ = nullptr;
};
TORCH_MODULE(Layer);

}  // namespace espalier::birgat
