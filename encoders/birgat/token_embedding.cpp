#include "token_embedding.h"

#include <xxhash.h>
#include <algorithm>
#include <array>

namespace espalier::birgat {
namespace {

constexpr int affix_length = 3;
constexpr std::int64_t longest_number = 5;
constexpr std::int64_t shape_count = 2 * (longest_number + 1);

bool continues_code_point(char byte) {
  return (byte & 0xC0) == 0x80;
}

std::string_view prefix_of(std::string_view word) {
  std::size_t end = 0;
  for (int taken = 0; taken < affix_length && end < word.size(); ++taken) {
    do {
      ++end;
    } while (end < word.size() && continues_code_point(word[end]));
  }
  return word.substr(0, end);
}

std::string_view suffix_of(std::string_view word) {
  std::size_t start = word.size();
  for (int taken = 0; taken < affix_length && start > 0; ++taken) {
    do {
      --start;
    } while (continues_code_point(word[start]));
  }
  return word.substr(start);
}

/// Whether a space comes before the token, and its length if it is a number.
std::int64_t shape_of(const TokenText& token) {
  const bool number = token.folded[0] >= '0' && token.folded[0] <= '9';
  const std::int64_t digits =
      number ? std::min<std::int64_t>(std::ssize(token.folded), longest_number) : 0;
  return (2 * digits) + (token.after_space ? 1 : 0);
}

std::int64_t bucket(const auto& values, std::uint64_t seed, std::int64_t buckets) {
  const auto bytes = std::as_bytes(std::span(values));
  return static_cast<std::int64_t>(XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed) %
                                   buckets);
}

}  // namespace

TokenEmbeddingImpl::TokenEmbeddingImpl(const EncoderSetup& setup, std::int64_t width)
    : first_affix_(setup.vocabulary_size),
      first_pair_(first_affix_ + setup.options.integer("affixes", 1, 1 << 20)),
      first_shape_(first_pair_ + setup.options.integer("pairs", 1, 1 << 20)) {
  const std::int64_t rows = first_shape_ + shape_count;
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
  RowKeys rows{table_->weight};
  for (std::int64_t row = 0; row < table_->weight.size(0); ++row) {
    rows.keys.push_back(row < first_affix_ ? std::to_string(row)
                                           : '+' + std::to_string(row - first_affix_));
  }
  return rows;
}

torch::Tensor TokenEmbeddingImpl::forward(const TokenBatch& batch) const {
  constexpr std::int64_t feature_count = 5;
  const std::int64_t affixes = first_pair_ - first_affix_;
  const std::int64_t pairs = first_shape_ - first_pair_;
  const auto host_ids = batch.ids.cpu();
  const auto ids = host_ids.accessor<std::int64_t, 2>();
  const auto features = torch::zeros({ids.size(0), ids.size(1), feature_count}, torch::kLong);
  auto rows = features.accessor<std::int64_t, 3>();
  for (std::int64_t text = 0; text < ids.size(0); ++text) {
    std::int64_t previous = -1;
    for (std::int64_t at = 0; at < std::ssize(batch.tokens[text]); ++at) {
      const TokenText& token = batch.tokens[text][at];
      const std::int64_t id = ids[text][at];
      const std::array<std::int64_t, feature_count> row = {
          id,
          first_affix_ + bucket(prefix_of(token.folded), 1, affixes),
          first_affix_ + bucket(suffix_of(token.folded), 2, affixes),
          first_pair_ + bucket(std::array{previous, id}, 3, pairs),
          first_shape_ + shape_of(token),
      };
      std::ranges::copy(row, rows[text][at].data());
      previous = id;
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
