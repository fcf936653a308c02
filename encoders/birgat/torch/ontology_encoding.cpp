#include "birgat/torch/ontology_encoding.h"

namespace espalier::birgat {
namespace {

/// [I, d]: the mean word of each description, or zero. Few items have one, so only those are read.
torch::Tensor pool_descriptions(const TokenBatch& all, const TokenEmbedding& embedding,
                                const torch::Tensor& like) {
  std::vector<std::int64_t> places;
  TokenBatch some;
  for (std::int64_t item = 0; item < std::ssize(all.tokens); ++item) {
    if (!all.tokens[item].empty()) {
      places.push_back(item);
      some.tokens.push_back(all.tokens[item]);
    }
  }
  if (places.empty()) {
    return torch::zeros_like(like);
  }
  const auto described = layers::send(places, like.device());
  some.ids = all.ids.index_select(0, described);
  some.host_ids = all.host_ids.index_select(0, layers::send(places, all.host_ids.device()));
  some.lengths = all.lengths.index_select(0, described);
  if (all.vectors.defined()) {
    some.vectors = all.vectors.index_select(0, described);
  }
  const auto lengths = some.lengths.unsqueeze(1);
  const auto shares = (torch::arange(some.ids.size(1), lengths.options()) < lengths) / lengths;
  const auto means = (embedding->forward(some) * shares.unsqueeze(2)).sum(1);
  return torch::zeros_like(like).index_copy(0, described, means);
}

}  // namespace

OntologyEncodingImpl::OntologyEncodingImpl(std::int64_t items, const Config& config)
    : dropout_(config.item_dropout) {
  const std::int64_t width = config.width;
  if (config.items_from_words) {
    kinds_ = register_module("kinds", torch::nn::Embedding(3, width));
    reader_ = register_module("reader", layers::BiLstm(width, width));
  }
  if (config.items_learnt) {
    own_ = register_module("own", torch::nn::Embedding(items, width));
    torch::nn::init::normal_(own_->weight, 0, 0.1);
  }
  norm_ = register_module("norm", torch::nn::LayerNorm(std::vector{width}));
}

torch::Tensor OntologyEncodingImpl::read_names(const OntologyGraph& ontology,
                                               const TokenEmbedding& embedding) const {
  std::vector<std::int64_t> kinds;
  kinds.reserve(ontology.items.size());
  for (const OntologyItem& item : ontology.items) {
    kinds.push_back(static_cast<std::int64_t>(item.kind));
  }
  // The first word says what kind of item this is, and carries its description.
  auto first_words = kinds_->weight.index_select(0, layers::send(kinds, kinds_->weight.device()));
  first_words = first_words + pool_descriptions(ontology.descriptions, embedding, first_words);
  const auto words = torch::cat({first_words.unsqueeze(1), embedding->forward(ontology.names)}, 1);
  const auto lengths = ontology.names.lengths + 1;
  return layers::BiLstmImpl::final_states(reader_->forward(words, lengths), lengths);
}

torch::Tensor OntologyEncodingImpl::forward(const OntologyGraph& ontology,
                                            const TokenEmbedding& embedding) const {
  if (!reader_) {
    return norm_(own_->weight);
  }
  const auto read = read_names(ontology, embedding);
  if (own_ && is_training() && dropout_ > 0) {
    const auto kept = torch::rand({read.size(0), 1}) >= dropout_;
    return norm_(read + (own_->weight * layers::send(kept, read.device())));
  }
  return norm_(own_ ? read + own_->weight : read);
}

std::vector<RowKeys> OntologyEncodingImpl::row_keys(const OntologyGraph& ontology) const {
  return own_ ? std::vector<RowKeys>{{own_->weight, ontology.item_keys()}} : std::vector<RowKeys>{};
}

}  // namespace espalier::birgat
