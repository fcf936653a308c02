#include "encoder.h"

namespace espalier::birgat {
namespace {

RelationsImpl::Graph graph_named(const std::string& name) {
  using enum RelationsImpl::Graph;
  if (name == "none") {
    return none;
  }
  return name == "gat" ? gat : rgat;
}

}  // namespace

Birgat::Birgat(const EncoderSetup& setup)
    : width_(setup.options.integer("width", 2, 2048)),
      dropout_(setup.options.number("dropout", 0, 0.9)),
      crosses_(setup.options.choice("cross", "none|one-way|dual") != "none"),
      dual_(setup.options.choice("cross", "none|one-way|dual") == "dual") {
  const Options& set = setup.options;
  const std::int64_t heads = set.integer("heads", 1, 64);
  const std::int64_t inner_width = set.integer("feed_forward", 1, 16) * width_;
  const std::string& items = set.choice("items", "words|learnt|both");
  const auto graph = graph_named(set.choice("graph", "none|gat|rgat"));

  embedding_ = register_module("embedding", TokenEmbedding(setup, width_));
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

std::any Birgat::prepare(const OntologyGraph& ontology) const {
  Prepared prepared{items_->forward(ontology, embedding_).unsqueeze(0)};
  if (dual_) {
    prepared.items =
        layers_.front()->attend_to_self(prepared.items, {}, relations_->between_items());
    return prepared;
  }
  for (const Layer& layer : layers_) {
    prepared.items = layer->attend_to_self(prepared.items, {}, relations_->between_items());
    if (crosses_) {
      prepared.offers.push_back(layer->offer_to_all(prepared.items));
    }
    prepared.items = layer->feed_forward(prepared.items);
  }
  return prepared;
}

Memory Birgat::encode(const TokenBatch& batch, const std::any& prepared) const {
  auto tokens = layers::dropout(embedding_->forward(batch), dropout_, is_training());
  if (reader_) {
    tokens = tokens + reader_->forward(tokens, batch.lengths);
  }
  const auto& ontology = std::any_cast<const Prepared&>(prepared);
  return dual_ ? encode_both(tokens, batch.lengths, ontology)
               : encode_tokens(tokens, batch.lengths, ontology);
}

std::vector<RowKeys> Birgat::row_keys(const OntologyGraph& ontology) const {
  std::vector<RowKeys> all = items_->row_keys(ontology);
  all.push_back(embedding_->row_keys());
  return all;
}

Memory Birgat::encode_tokens(torch::Tensor tokens, const torch::Tensor& lengths,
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

Memory Birgat::encode_both(torch::Tensor tokens, const torch::Tensor& lengths,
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

}  // namespace espalier::birgat
