#pragma once

#include "espalier/layers.h"
#include "espalier/plugin.h"

namespace espalier::birgat {

/// A token's first vector. Hashed prefixes and suffixes stand in for unknown words, and hashed word
/// pairs for the compounds that Chinese spreads over tokens. A pretrained vector is added, if any.
class TokenEmbeddingImpl : public torch::nn::Module {
 public:
  /// It takes the options `affixes` and `pairs`.
  TokenEmbeddingImpl(const EncoderSetup& setup, std::int64_t width);

  /// [B, n, d]
  torch::Tensor forward(const TokenBatch& batch) const;

  RowKeys row_keys() const;

 private:
  // All features share one table. These are the first rows of each, and the words' is 0.
  std::int64_t first_affix_;
  std::int64_t first_pair_;
  std::int64_t first_shape_;
  torch::nn::Embedding table_ = nullptr;
  layers::Linear pretrained_ = nullptr;
  layers::Norm norm_ = nullptr;
};
TORCH_MODULE(TokenEmbedding);

}  // namespace espalier::birgat
