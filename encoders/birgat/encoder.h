// The encoder of "A BiRGAT Model for Multi-intent Spoken Language Understanding with Hierarchical
// Semantic Frames" (Xu et al., ICASSP 2024). Section numbers in this folder are that paper's.

#pragma once

#include <array>

#include "espalier/layers.h"
#include "espalier/plugin.h"
#include "layer.h"
#include "ontology_encoding.h"
#include "relations.h"
#include "token_embedding.h"

namespace espalier::birgat {

inline constexpr auto options = std::to_array<OptionSpec>({
    {"width", "128", "the size of every vector"},
    {"layers", "2", "encoder layers"},
    {"items", "both", "an item's first vector: from its words, learnt, or both"},
    {"graph", "rgat", "attention among items: none (all to all), gat or rgat"},
    {"cross", "one-way", "cross-attention: none, one-way (tokens read items) or dual"},
    {"lstm", "true", "whether a BiLSTM reads the tokens before the first layer"},
    {"affixes", "4096", "hash buckets for prefixes and suffixes"},
    {"pairs", "8192", "hash buckets for pairs of words"},
});

class Birgat final : public MemoryEncoder {
 public:
  struct Prepared {
    /// [1, I, d], as far through the layers as they get without the utterance.
    torch::Tensor items;
    /// What the tokens attend to in each layer, when that does not depend on them.
    std::vector<layers::AttentionMemory> offers = {};
  };

  explicit Birgat(const EncoderSetup& setup);

  std::int64_t width() const override { return width_; }

  /// It holds a Prepared.
  std::any prepare(const OntologyGraph& ontology) const override;
  Memory encode(const TokenBatch& batch, const std::any& prepared) const override;
  std::vector<RowKeys> row_keys(const OntologyGraph& ontology) const override;

 private:
  Memory encode_tokens(torch::Tensor tokens, const torch::Tensor& lengths,
                       const Prepared& prepared) const;
  Memory encode_both(torch::Tensor tokens, const torch::Tensor& lengths,
                     const Prepared& prepared) const;

  std::int64_t width_;
  double dropout_;
  bool crosses_;
  bool dual_;
  TokenEmbedding embedding_ = nullptr;
  layers::BiLstm reader_ = nullptr;
  OntologyEncoding items_ = nullptr;
  Relations relations_ = nullptr;
  std::vector<Layer> layers_;
};

}  // namespace espalier::birgat
