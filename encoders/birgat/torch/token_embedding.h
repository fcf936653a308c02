#pragma once

#include "birgat/token_features.h"
#include "espalier/layers.h"
#include "espalier/plugin.h"

namespace espalier::birgat {

/// A token's first vector: the sum of its features' rows, and of a pretrained vector if it has one.
class TokenEmbeddingImpl : public torch::nn::Module {
 public:
  /// It takes the options `affixes` and `pairs`.
  TokenEmbeddingImpl(const EncoderSetup& setup, std::int64_t width);

  /// [B, n, d]
  torch::Tensor forward(const TokenBatch& batch) const;

  RowKeys row_keys() const;

 private:
  TokenFeatures features_;
  torch::nn::Embedding table_ = nullptr;
  layers::Linear pretrained_ = nullptr;
  layers::Norm norm_ = nullptr;
};
TORCH_MODULE(TokenEmbedding);

}  // namespace espalier::birgat
