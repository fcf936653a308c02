// The encoder of "A BiRGAT Model for Multi-intent Spoken Language Understanding with Hierarchical
// Semantic Frames" (Xu et al., ICASSP 2024). Section numbers in this folder are that paper's.

#include <array>

#include "espalier/layers.h"
#include "espalier/plugin.h"
#include "layer.h"
#include "ontology_encoding.h"
#include "relations.h"
#include "token_embedding.h"

namespace espalier::birgat {
namespace {

constexpr auto options = std::to_array<OptionSpec>({
    {"width", "128", "the size of every vector"},
    {"layers", "2", "encoder layers"},
    {"items", "both", "an item's first vector: from its words, learnt, or both"},
    {"graph", "rgat", "attention among items: none (all to all), gat or rgat"},
    {"cross", "one-way", "cross-attention: none, one-way (tokens read items) or dual"},
    {"lstm", "true", "whether a BiLSTM reads the tokens before the first layer"},
    {"affixes", "4096", "hash buckets for prefixes and suffixes"},
    {"pairs", "8192", "hash buckets for pairs of words"},
});

constexpr auto presets = std::to_array<Preset>({
    {"fast", "narrow, and the ontology is encoded once rather than for each utterance", ""},
    {"paper", "the sizes and training of section 4.2, with dual cross-attention",
     "width=256 heads=8 feed_forward=4 items=words cross=dual lstm=false dropout=0.2 batch=20 "
     "optimizer=adamw learning_rate=5e-4 embedding_rate=5e-4 weight_decay=1e-4 warmup=0.1 clip=5"},
});

RelationsImpl::Graph graph_named(const std::string& name) {
  using enum RelationsImpl::Graph;
  if (name == "none") {
    return none;
  }
  return name == "gat" ? gat : rgat;
}

class Birgat final : public MemoryEncoder {
 public:
  explicit Birgat(const EncoderSetup& setup)
      : width_(setup.options.integer("width", 2, 2048)),
        dropout_(setup.options.number("dropout", 0, 0.9)),
        crosses_(setup.options.choice("cross", "none|one-way|dual") != "none"),
        dual_(setup.options.choice("cross", "none|one-way|dual") == "dual") {
    const Options& set = setup.options;
    const std::int64_t heads = set.integer("heads", 1, 64);
    const std::int64_t inner_width = set.integer("feed_forward", 1, 16) * width_;
    const std::string& items = set.choice("items", "words|learnt|both");
    const auto graph = graph_named(set.choice("graph", "none|gat|rgat"));

    embedding_ = register_module(
        "embedding", TokenEmbedding(setup.vocabulary_size, set.integer("affixes", 1, 1 << 20),
                                    set.integer("pairs", 1, 1 << 20), width_));
    if (set.flag("lstm")) {
      reader_ = register_module("reader", layers::BiLstm(width_, width_));
    }
    items_ = register_module("items", OntologyEncoding(std::ssize(setup.ontology.items), width_,
                                                       items != "learnt", items != "words"));
    relations_ = register_module("relations", Relations(setup.ontology, graph, width_ / heads));
    for (std::int64_t index = 0; index < set.integer("layers", 1, 24); ++index) {
      layers_.emplace_back(register_module("layer" + std::to_string(index),
                                           Layer(width_, heads, inner_width, dropout_, crosses_)));
    }
  }

  std::int64_t width() const override { return width_; }

  std::any prepare(const OntologyGraph& ontology) const override {
    Prepared prepared{items_->forward(ontology, embedding_).unsqueeze(0)};
    if (dual_) {
      prepared.items =
          layers_.front()->attend_to_self(prepared.items, {}, relations_->between_items());
      return prepared;
    }
    for (const Layer& layer : layers_) {
      prepared.items = layer->attend_to_self(prepared.items, {}, relations_->between_items());
      if (crosses_) {
        prepared.offers.push_back(layer->offer(prepared.items));
      }
      prepared.items = layer->feed_forward(prepared.items);
    }
    return prepared;
  }

  Memory encode(const TokenBatch& batch, const std::any& prepared) const override {
    auto tokens = torch::dropout(embedding_->forward(batch), dropout_, is_training());
    if (reader_) {
      tokens = tokens + reader_->forward(tokens, batch.lengths);
    }
    const auto& ontology = std::any_cast<const Prepared&>(prepared);
    return dual_ ? encode_both(tokens, batch.lengths, ontology)
                 : encode_tokens(tokens, batch.lengths, ontology);
  }

 private:
  struct Prepared {
    /// [1, I, d], as far through the layers as they get without the utterance.
    torch::Tensor items;
    /// What the tokens attend to in each layer, when that does not depend on them.
    std::vector<layers::AttentionMemory> offers = {};
  };

  Memory encode_tokens(torch::Tensor tokens, const torch::Tensor& lengths,
                       const Prepared& prepared) const {
    const layers::PairTerms distances = relations_->between_tokens(tokens.size(1));
    for (std::size_t index = 0; index < layers_.size(); ++index) {
      const Layer& layer = layers_[index];
      tokens = layer->attend_to_self(tokens, lengths, distances);
      if (crosses_) {
        tokens = layer->attend_across(tokens, prepared.offers[index]);
      }
      tokens = layer->feed_forward(tokens);
    }
    return {tokens, prepared.items.squeeze(0)};
  }

  Memory encode_both(torch::Tensor tokens, const torch::Tensor& lengths,
                     const Prepared& prepared) const {
    const layers::PairTerms distances = relations_->between_tokens(tokens.size(1));
    torch::Tensor items = prepared.items;
    for (const Layer& layer : layers_) {
      tokens = layer->attend_to_self(tokens, lengths, distances);
      if (&layer != &layers_.front()) {
        items = layer->attend_to_self(items, {}, relations_->between_items());
      }
      const layers::AttentionMemory from_tokens = layer->offer(tokens, lengths);
      const layers::AttentionMemory from_items = layer->offer(items);
      items = layer->feed_forward(
          layer->attend_across(items.expand({tokens.size(0), -1, -1}), from_tokens));
      tokens = layer->feed_forward(layer->attend_across(tokens, from_items));
    }
    return {tokens, items};
  }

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

}  // namespace
}  // namespace espalier::birgat

const espalier::PluginDescriptor* espalier_plugin() {
  using namespace espalier;
  static constexpr PluginDescriptor descriptor{
      .name = "birgat",
      .help = "dual relational graph attention over the tokens and the ontology (Xu et al. 2024)",
      .weights_version = 1,
      .options = birgat::options,
      .presets = birgat::presets,
      .create = [](const EncoderSetup& setup) -> std::shared_ptr<Encoder> {
        return std::make_shared<birgat::Birgat>(setup);
      },
  };
  return &descriptor;
}
