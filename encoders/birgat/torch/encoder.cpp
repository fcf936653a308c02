#include "birgat/torch/encoder.h"

namespace espalier::birgat {

Birgat::Birgat(const EncoderSetup& setup) : config_(setup.options) {
  const int width = config_.width;
  embedding_ = register_module("embedding", TokenEmbedding(setup, width));
  if (config_.lstm) {
    reader_ = register_module("reader", layers::BiLstm(width, width));
  }
  items_ = register_module("items", OntologyEncoding(std::ssize(setup.ontology.items), config_));
  relations_ =
      register_module("relations", Relations(setup.ontology, config_.graph, width / config_.heads));
  for (int index = 0; index < config_.layers; ++index) {
    layers_.emplace_back(register_module("layer" + std::to_string(index), Layer(config_)));
  }
}

std::any Birgat::prepare(const OntologyGraph& ontology) const {
  Prepared prepared{items_->forward(ontology, embedding_).unsqueeze(0)};
  if (config_.dual) {
    prepared.items =
        layers_.front()->attend_among_items(prepared.items, relations_->between_items());
    return prepared;
  }
  for (const Layer& layer : layers_) {
    prepared.items = layer->attend_among_items(prepared.items, relations_->between_items());
    if (config_.crosses) {
      prepared.item_memories.push_back(
          layer->cross->project_shared_keys_values(prepared.items.squeeze(0)));
    }
    prepared.items = layer->feed_forward(prepared.items);
  }
  return prepared;
}

Memory Birgat::encode(const TokenBatch& batch, const std::any& prepared) const {
  auto tokens = layers::dropout(embedding_->forward(batch), config_.dropout, is_training());
  if (reader_) {
    tokens = tokens + reader_->forward(tokens, batch.lengths);
  }
  const auto& ontology = std::any_cast<const Prepared&>(prepared);
  return config_.dual ? encode_both(tokens, batch.lengths, ontology)
                      : encode_tokens(tokens, batch.lengths, ontology);
}

std::optional<Transformer> Birgat::as_transformer(const std::any& prepared) const {
  if (config_.dual) {
    return std::nullopt;
  }
  Transformer whole = embedding_->as_transformer();
  whole.reader = reader_;
  whole.distances = relations_->between_tokens(1).relation_vectors;
  const auto& memories = std::any_cast<const Prepared&>(prepared).item_memories;
  for (std::size_t index = 0; index < layers_.size(); ++index) {
    whole.stack.push_back(layers_[index]->as_transformer_layer(
        config_.crosses ? memories[index] : layers::AttentionMemory()));
  }
  return whole;
}

std::vector<RowKeys> Birgat::row_keys(const OntologyGraph& ontology) const {
  std::vector<RowKeys> all = items_->row_keys(ontology);
  std::ranges::move(embedding_->row_keys(ontology), std::back_inserter(all));
  return all;
}

Memory Birgat::encode_tokens(torch::Tensor tokens, const torch::Tensor& lengths,
                             const Prepared& prepared) const {
  const layers::PairTerms distances = relations_->between_tokens(tokens.size(1));
  for (std::size_t index = 0; index < layers_.size(); ++index) {
    const Layer& layer = layers_[index];
    tokens = layer->attend_to_self(tokens, lengths, distances);
    if (config_.crosses) {
      tokens = layer->cross_attend(tokens, prepared.item_memories[index]);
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
      items = layer->attend_among_items(items, relations_->between_items());
    }
    const layers::AttentionMemory from_tokens = layer->cross->project_keys_values(tokens, lengths);
    const layers::AttentionMemory from_items = layer->cross->project_keys_values(items);
    items = layer->feed_forward(
        layer->cross_attend(items.expand({tokens.size(0), -1, -1}), from_tokens));
    tokens = layer->feed_forward(layer->cross_attend(tokens, from_items));
  }
  return {tokens, items};
}

}  // namespace espalier::birgat
