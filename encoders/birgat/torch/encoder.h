#pragma once

#include "birgat/torch/layer.h"
#include "birgat/torch/ontology_encoding.h"
#include "birgat/torch/relations.h"
#include "birgat/torch/token_embedding.h"
#include "espalier/layers.h"
#include "espalier/plugin.h"

namespace espalier::birgat {

class Birgat final : public MemoryEncoder {
 public:
  struct Prepared {
    /// [1, I, d], as far through the layers as they get without the utterance.
    torch::Tensor items;
    /// What the tokens attend to in each layer, when that does not depend on them.
    std::vector<layers::AttentionMemory> item_memories = {};
  };

  explicit Birgat(const EncoderSetup& setup);

  std::int64_t width() const override { return config_.width; }

  /// It holds a Prepared.
  std::any prepare(const OntologyGraph& ontology) const override;
  Memory encode(const TokenBatch& batch, const std::any& prepared) const override;
  std::optional<Transformer> as_transformer(const std::any& prepared) const override;
  std::vector<RowKeys> row_keys(const OntologyGraph& ontology) const override;

 private:
  Memory encode_tokens(torch::Tensor tokens, const torch::Tensor& lengths,
                       const Prepared& prepared) const;
  Memory encode_both(torch::Tensor tokens, const torch::Tensor& lengths,
                     const Prepared& prepared) const;

  Config config_;
  TokenEmbedding embedding_ = nullptr;
  layers::BiLstm reader_ = nullptr;
  OntologyEncoding items_ = nullptr;
  Relations relations_ = nullptr;
  std::vector<Layer> layers_;
};

}  // namespace espalier::birgat
