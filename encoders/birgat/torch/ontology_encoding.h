#pragma once

#include "birgat/torch/token_embedding.h"
#include "espalier/layers.h"
#include "espalier/plugin.h"

namespace espalier::birgat {

/// Section 3.1: each item's first vector.
class OntologyEncodingImpl : public torch::nn::Module {
 public:
  /// An item's vector is the sum of what its words give, if `from_words`, and of a vector of its
  /// own, if `learnt`.
  OntologyEncodingImpl(std::int64_t items, std::int64_t width, bool from_words, bool learnt);

  /// [I, d]
  torch::Tensor forward(const OntologyGraph& ontology, const TokenEmbedding& embedding) const;

  std::vector<RowKeys> row_keys(const OntologyGraph& ontology) const;

 private:
  torch::Tensor read_names(const OntologyGraph& ontology, const TokenEmbedding& embedding) const;

  torch::nn::Embedding kinds_ = nullptr;
  layers::BiLstm reader_ = nullptr;
  torch::nn::Embedding own_ = nullptr;
  mutable torch::nn::LayerNorm norm_ = nullptr;
};
TORCH_MODULE(OntologyEncoding);

}  // namespace espalier::birgat
