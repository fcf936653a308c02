#pragma once

#include "birgat/token_features.h"
#include "espalier/layers.h"
#include "espalier/plugin.h"

namespace espalier::birgat {

/// A token's first vector: the sum of its features' rows, of the marks of what the rules match
/// there, and of a pretrained vector if it has one.
class TokenEmbeddingImpl : public torch::nn::Module {
 public:
  /// It takes the options `affixes` and `pairs`.
  TokenEmbeddingImpl(const EncoderSetup& setup, std::int64_t width);

  /// [B, n, d]
  torch::Tensor forward(const TokenBatch& batch) const;

  /// With no reader or layers yet.
  Transformer as_transformer() const;

  std::vector<RowKeys> row_keys(const OntologyGraph& ontology) const;

 private:
  /// `sums` [B n, d], with the marks of `batch.matches` added.
  torch::Tensor with_matches(const TokenBatch& batch, const torch::Tensor& sums) const;

  TokenFeatures features_;
  torch::nn::Embedding table_ = nullptr;
  /// Null without `rule_evidence`.
  torch::nn::Embedding matches_ = nullptr;
  layers::Linear pretrained_ = nullptr;
  layers::Norm norm_ = nullptr;
};
TORCH_MODULE(TokenEmbedding);

}  // namespace espalier::birgat
