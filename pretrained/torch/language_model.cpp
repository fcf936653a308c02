#include "pretrained/torch/language_model.h"

#include <algorithm>
#include <numeric>
#include <ranges>

namespace espalier::pretrained {
namespace {

layers::Padding padding_of(native::Segments windows, torch::Device device) {
  const int longest = std::ranges::max(windows, {}, &native::Segment::count).count;
  std::vector<int> rows;
  std::vector<int> places;
  std::vector<int> lengths;
  for (const auto [first, count] : windows) {
    for (int at = 0; at < count; ++at) {
      places.push_back(static_cast<int>(rows.size()));
      rows.push_back(first + at);
    }
    lengths.push_back(count);
    rows.resize(lengths.size() * longest, first);
  }
  return {layers::send(rows, device).view({-1, longest}), layers::send(places, device),
          layers::send(lengths, device)};
}

}  // namespace

TransformerLayerImpl::TransformerLayerImpl(const Spec& spec, double dropout)
    : dropout_(dropout),
      attention_(register_module("attention", layers::Attention(spec.width, spec.heads))),
      attention_norm_(register_module("attention_norm", layers::Norm(spec.width, spec.epsilon))),
      expand_(register_module("expand", layers::Linear(spec.width, spec.inner_width))),
      contract_(register_module("contract", layers::Linear(spec.inner_width, spec.width))),
      feed_norm_(register_module("feed_norm", layers::Norm(spec.width, spec.epsilon))) {}

torch::Tensor TransformerLayerImpl::forward(const torch::Tensor& x,
                                            const layers::Padding& windows) const {
  const auto attended = attention_->within_sequences(x, windows);
  const auto y = attention_norm_->forward(x, layers::dropout(attended, dropout_, is_training()));
  const auto fed = contract_->forward(torch::gelu(expand_->forward(y)));
  return feed_norm_->forward(y, layers::dropout(fed, dropout_, is_training()));
}

LanguageModelImpl::LanguageModelImpl(const Spec& spec, double dropout)
    : cutter_(spec),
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

torch::Tensor LanguageModelImpl::states(const std::vector<int>& ids,
                                        native::Segments windows) const {
  const torch::Device device = subwords_.device();
  const layers::Padding padding = layers_.empty() ? layers::Padding() : padding_of(windows, device);
  const auto places = layers_.empty()
                          ? torch::Tensor()
                          : torch::embedding(positions_, padding.places % padding.rows.size(1));
  auto x = norm_->forward(torch::embedding(subwords_, layers::send(ids, device)), places);
  x = layers::dropout(x, dropout_, is_training());
  x = widen_ ? widen_->forward(x) : x;
  for (const TransformerLayer& layer : layers_) {
    x = layer->forward(x, padding);
  }
  return x;
}

std::optional<torch::Tensor> LanguageModelImpl::static_states() const {
  if (!layers_.empty()) {
    return std::nullopt;
  }
  std::vector<int> all(subwords_.size(0));
  std::iota(all.begin(), all.end(), 0);
  return states(all, {});
}

torch::Tensor LanguageModelImpl::forward(const TokenBatch& batch) const {
  SubwordBatch subwords;
  for (std::size_t texts = 0; const std::vector<TokenText>& tokens : batch.tokens) {
    cutter_.append(tokens, subwords);
    // Padding has no members.
    subwords.tokens.resize(++texts * batch.ids.size(1),
                           {static_cast<int>(subwords.members.size())});
  }
  std::vector<int> bags;
  std::ranges::transform(subwords.tokens, std::back_inserter(bags), &native::Segment::first);
  const torch::Device device = subwords_.device();
  const auto means = torch::nn::functional::embedding_bag(
      layers::send(subwords.members, device), states(subwords.ids, subwords.windows),
      torch::nn::functional::EmbeddingBagFuncOptions().offsets(layers::send(bags, device)));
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
