#pragma once

#include "birgat/config.h"
#include "birgat/torch/token_embedding.h"
#include "espalier/layers.h"
#include "espalier/plugin.h"

namespace espalier::birgat {

/// Section 3.1: each item's first vector.
class OntologyEncodingImpl : public torch::nn::Module {
 public:
  OntologyEncodingImpl(std::int64_t items, const Config& config);

  /// [I, d]
  torch::Tensor forward(const OntologyGraph& ontology, const TokenEmbedding& embedding) const;

  std::vector<RowKeys> row_keys(const OntologyGraph& ontology) const;

 private:
  torch::Tensor read_names(const OntologyGraph& ontology, const TokenEmbedding& embedding) const;

  double dropout_;
  torch::nn::Embedding kinds_ = nullptr;
  layers::BiLstm reader_ = nullptr;
  torch::nn::Embedding own_ = nullptr;
  mutable torch::nn::LayerNorm norm_ = nullptr;
};
TORCH_MODULE(OntologyEncoding);

}  // namespace espalier::birgat
