#include "birgat/torch/token_embedding.h"

#include <algorithm>

#include "birgat/match_features.h"

namespace espalier::birgat {
namespace {

/// The rows of the matches follow those of `features`.
Bags bags_of(const TokenFeatures& features, const native::TokenBatch& batch) {
  Bags bags;
  for (std::size_t text = 0; const auto [first, count] : batch.texts) {
    const std::vector<MatchFeature> marks =
        batch.matches.empty() ? std::vector<MatchFeature>() : match_features(batch.matches[text++]);
    auto mark = marks.begin();
    for (int at = first; at < first + count; ++at) {
      const auto start = static_cast<int>(bags.rows.size());
      const int previous = at == first ? TokenFeatures::no_word : batch.ids[at - 1];
      const auto own = features(batch.tokens[at], batch.ids[at], previous);
      bags.rows.insert(bags.rows.end(), own.begin(), own.end());
      for (; mark != marks.end() && mark->token == at - first; ++mark) {
        bags.rows.push_back(features.rows() + mark->row);
      }
      bags.runs.push_back({start, static_cast<int>(bags.rows.size()) - start});
    }
  }
  return bags;
}

}  // namespace

TokenEmbeddingImpl::TokenEmbeddingImpl(const EncoderSetup& setup, std::int64_t width)
    : features_(setup.options, static_cast<int>(setup.vocabulary_size)) {
  const std::int64_t rows = features_.rows();
  const auto first_weights = torch::empty({rows, width}).normal_(0, 0.1);
  table_ = register_module(
      "table",
      torch::nn::Embedding(torch::nn::EmbeddingOptions(rows, width)._weight(first_weights)));
  if (setup.options.flag("rule_evidence")) {
    // A slot that training never gives a list then changes nothing.
    const auto marks = torch::zeros({match_mark_count + std::ssize(setup.ontology.items), width});
    marks.slice(0, 0, match_mark_count).normal_(0, 0.1);
    matches_ = register_module(
        "matches",
        torch::nn::Embedding(torch::nn::EmbeddingOptions(marks.size(0), width)._weight(marks)));
  }
  if (setup.pretrained_width > 0) {
    pretrained_ = register_module("pretrained", layers::Linear(setup.pretrained_width, width));
  }
  norm_ = register_module("norm", layers::Norm(width));
}

Transformer TokenEmbeddingImpl::as_transformer() const {
  return {.rows_of = std::bind_front(bags_of, features_),
          .table = matches_ ? torch::cat({table_->weight, matches_->weight}) : table_->weight,
          .pretrained = pretrained_,
          .norm = norm_};
}

std::vector<RowKeys> TokenEmbeddingImpl::row_keys(const OntologyGraph& ontology) const {
  // A word keeps its id as the vocabulary grows, and the hashed rows move along.
  const int words = features_.word_rows();
  RowKeys rows{table_->weight};
  for (std::int64_t row = 0; row < table_->weight.size(0); ++row) {
    rows.keys.push_back(row < words ? std::to_string(row) : '+' + std::to_string(row - words));
  }
  if (!matches_) {
    return {rows};
  }
  RowKeys marks{matches_->weight};
  for (int mark = 0; mark < match_mark_count; ++mark) {
    marks.keys.push_back(std::to_string(mark));
  }
  std::ranges::copy(ontology.item_keys(), std::back_inserter(marks.keys));
  return {rows, marks};
}

torch::Tensor TokenEmbeddingImpl::with_matches(const TokenBatch& batch,
                                               const torch::Tensor& sums) const {
  std::vector<std::int64_t> tokens;
  std::vector<std::int64_t> rows;
  for (std::int64_t text = 0; text < std::ssize(batch.matches); ++text) {
    for (const auto [token, row] : match_features(batch.matches[text])) {
      tokens.push_back((text * batch.ids.size(1)) + token);
      rows.push_back(row);
    }
  }
  if (rows.empty()) {
    return sums;
  }
  return sums.index_add(0, layers::send(tokens, sums.device()),
                        matches_->weight.index_select(0, layers::send(rows, sums.device())));
}

torch::Tensor TokenEmbeddingImpl::forward(const TokenBatch& batch) const {
  const auto host_ids = batch.host_ids.cpu();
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
      layers::send(features.flatten(0, 1), batch.ids.device()), table_->weight,
      torch::nn::functional::EmbeddingBagFuncOptions().mode(torch::kSum));
  return norm_->forward(
      with_matches(batch, sum).unflatten(0, batch.ids.sizes()),
      batch.vectors.defined() ? pretrained_->forward(batch.vectors) : torch::Tensor());
}

}  // namespace espalier::birgat
