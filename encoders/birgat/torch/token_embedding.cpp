#include "birgat/torch/token_embedding.h"

#include <algorithm>

namespace espalier::birgat {

TokenEmbeddingImpl::TokenEmbeddingImpl(const EncoderSetup& setup, std::int64_t width)
    : features_(setup.options, static_cast<int>(setup.vocabulary_size)) {
  const std::int64_t rows = features_.rows();
  const auto first_weights = torch::empty({rows, width}).normal_(0, 0.1);
  table_ = register_module(
      "table",
      torch::nn::Embedding(torch::nn::EmbeddingOptions(rows, width)._weight(first_weights)));
  if (setup.pretrained_width > 0) {
    pretrained_ = register_module("pretrained", layers::Linear(setup.pretrained_width, width));
  }
  norm_ = register_module("norm", layers::Norm(width));
}

RowKeys TokenEmbeddingImpl::row_keys() const {
  // A word keeps its id as the vocabulary grows, and the hashed rows move along.
  const int words = features_.word_rows();
  RowKeys rows{table_->weight};
  for (std::int64_t row = 0; row < table_->weight.size(0); ++row) {
    rows.keys.push_back(row < words ? std::to_string(row) : '+' + std::to_string(row - words));
  }
  return rows;
}

torch::Tensor TokenEmbeddingImpl::forward(const TokenBatch& batch) const {
  const auto host_ids = batch.ids.cpu();
  const auto ids = host_ids.accessor<std::int64_t, 2>();
  const auto features =
      torch::zeros({ids.size(0), ids.size(1), TokenFeatures::count}, torch::kLong);
  auto rows = features.accessor<std::int64_t, 3>();
  for (std::int64_t text = 0; text < ids.size(0); ++text) {
    int previous = TokenFeatures::no_word;
    for (std::int64_t at = 0; at < std::ssize(batch.tokens[text]); ++at) {
      const auto word = static_cast<int>(ids[text][at]);
      std::ranges::copy(features_(batch.tokens[text][at], word, previous), rows[text][at].data());
      previous = word;
    }
  }
  const auto sum = torch::nn::functional::embedding_bag(
      features.flatten(0, 1).to(batch.ids.device()), table_->weight,
      torch::nn::functional::EmbeddingBagFuncOptions().mode(torch::kSum));
  return norm_->forward(
      sum.unflatten(0, batch.ids.sizes()),
      batch.vectors.defined() ? pretrained_->forward(batch.vectors) : torch::Tensor());
}

}  // namespace espalier::birgat
