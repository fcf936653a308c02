#include "pretrained/torch/language_model.h"

#include <algorithm>
#include <ranges>

#include "pretrained/alignment.h"

namespace espalier::pretrained {

TransformerLayerImpl::TransformerLayerImpl(const Spec& spec, double dropout)
    : dropout_(dropout),
      attention_(register_module("attention", layers::Attention(spec.width, spec.heads))),
      attention_norm_(register_module("attention_norm", layers::Norm(spec.width, spec.epsilon))),
      expand_(register_module("expand", layers::Linear(spec.width, spec.inner_width))),
      contract_(register_module("contract", layers::Linear(spec.inner_width, spec.width))),
      feed_norm_(register_module("feed_norm", layers::Norm(spec.width, spec.epsilon))) {}

torch::Tensor TransformerLayerImpl::forward(const torch::Tensor& x,
                                            const torch::Tensor& lengths) const {
  const auto attended = attention_->forward(x, attention_->project_keys_values(x, lengths));
  const auto y = attention_norm_->forward(x, layers::dropout(attended, dropout_, is_training()));
  const auto fed = contract_->forward(torch::gelu(expand_->forward(y)));
  return feed_norm_->forward(y, layers::dropout(fed, dropout_, is_training()));
}

LanguageModelImpl::LanguageModelImpl(const Spec& spec, double dropout)
    : tokenizer_(make_tokenizer(spec.tokenizer)),
      first_(spec.tokenizer.first),
      last_(spec.tokenizer.last),
      width_(spec.width),
      dropout_(dropout),
      subwords_(register_buffer("subwords", torch::zeros({spec.subwords, spec.subword_width}))),
      positions_(
          register_parameter("positions", torch::zeros({spec.positions, spec.subword_width}))),
      norm_(register_module("norm", layers::Norm(spec.subword_width, spec.epsilon))) {
  if (spec.subword_width != spec.width) {
    widen_ = register_module("widen", layers::Linear(spec.subword_width, spec.width));
  }
  while (std::ssize(layers_) < spec.layers) {
    layers_.emplace_back(
        register_module("layer" + std::to_string(layers_.size()), TransformerLayer(spec, dropout)));
  }
}

torch::Tensor LanguageModelImpl::states(const torch::Tensor& ids,
                                        const torch::Tensor& lengths) const {
  const auto places = layers_.empty() ? torch::Tensor() : positions_.slice(0, 0, ids.size(1));
  auto x = norm_->forward(torch::embedding(subwords_, ids), places);
  x = layers::dropout(x, dropout_, is_training());
  x = widen_ ? widen_->forward(x) : x;
  for (const TransformerLayer& layer : layers_) {
    x = layer->forward(x, lengths);
  }
  return x;
}

torch::Tensor LanguageModelImpl::forward(const TokenBatch& batch) const {
  std::vector<Alignment> texts;
  std::int64_t longest = 1;
  for (const std::vector<TokenText>& tokens : batch.tokens) {
    longest = std::max(longest, std::ssize(texts.emplace_back(align(tokens, *tokenizer_)).ids));
  }
  const std::int64_t window = std::min(longest, positions_.size(0) - 2);
  const std::int64_t columns = window + 2;

  // Each window is a row of `ids`, and each token a bag of places in the rows laid end to end.
  std::vector<std::int64_t> ids;
  std::vector<std::int64_t> lengths;
  std::vector<std::int64_t> members;
  std::vector<std::int64_t> bags;
  for (Alignment& text : texts) {
    text.places.resize(batch.ids.size(1));
    for (const std::vector<std::int64_t>& places : text.places) {
      bags.push_back(std::ssize(members));
      for (const std::int64_t place : places) {
        members.push_back(std::ssize(ids) + (place / window * columns) + 1 + (place % window));
      }
    }
    std::span<const std::int64_t> rest = text.ids;
    do {
      const auto part = rest.first(std::min(window, std::ssize(rest)));
      rest = rest.subspan(part.size());
      lengths.push_back(std::ssize(part) + 2);
      ids.push_back(first_);
      ids.insert(ids.end(), part.begin(), part.end());
      ids.resize(lengths.size() * columns, last_);
    } while (!rest.empty());
  }
  const auto longs = [&](const std::vector<std::int64_t>& numbers) {
    return torch::tensor(numbers, torch::dtype(torch::kLong).device(subwords_.device()));
  };
  const auto all = states(longs(ids).view({-1, columns}), longs(lengths)).flatten(0, 1);
  const auto means = torch::nn::functional::embedding_bag(
      longs(members), all, torch::nn::functional::EmbeddingBagFuncOptions().offsets(longs(bags)));
  return means.unflatten(0, batch.ids.sizes());
}

std::vector<std::vector<torch::Tensor>> LanguageModelImpl::stages() const {
  std::vector<std::vector<torch::Tensor>> groups;
  for (const TransformerLayer& layer : layers_ | std::views::reverse) {
    groups.push_back(layer->parameters());
  }
  groups.push_back({positions_, norm_->weight, norm_->bias});
  if (widen_) {
    groups.back().insert(groups.back().end(), {widen_->weight, widen_->bias});
  }
  return groups;
}

}  // namespace espalier::pretrained
