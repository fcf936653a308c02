#include "pretrained/native_model.h"

#include <algorithm>

#include "pretrained/alignment.h"

namespace espalier::pretrained {

using native::Tensor;

NativeLanguageModel::Layer::Layer(const Spec& spec, const native::Weights& weights)
    : attention(weights / "attention", spec.width, spec.heads),
      attention_norm(weights / "attention_norm", spec.width, spec.epsilon),
      expand(weights / "expand", spec.width, spec.inner_width),
      contract(weights / "contract", spec.inner_width, spec.width),
      feed_norm(weights / "feed_norm", spec.width, spec.epsilon) {}

Tensor NativeLanguageModel::Layer::operator()(native::ConstMatrix x,
                                              native::Segments windows) const {
  const Tensor attended = attention(x, windows, attention.project_keys_values(x, windows));
  const Tensor y = attention_norm(x, attended);
  const Tensor inner = expand(y);
  activate(native::Activation::gelu, inner);
  return feed_norm(y, contract(inner));
}

NativeLanguageModel::NativeLanguageModel(const Spec& spec, const native::Weights& weights)
    : tokenizer_(make_tokenizer(spec.tokenizer)),
      first_(spec.tokenizer.first),
      last_(spec.tokenizer.last),
      subwords_(weights, spec.subwords, spec.subword_width, "subwords"),
      positions_(weights.read("positions", {spec.positions, spec.subword_width})),
      norm_(weights / "norm", spec.subword_width, spec.epsilon) {
  if (spec.subword_width != spec.width) {
    widen_.emplace(weights / "widen", spec.subword_width, spec.width);
  }
  while (std::ssize(layers_) < spec.layers) {
    layers_.emplace_back(spec, weights / ("layer" + std::to_string(layers_.size())));
  }
}

Tensor NativeLanguageModel::states(std::span<const int> ids, native::Segments windows) const {
  Tensor x = subwords_(ids);
  if (!layers_.empty()) {
    for (const native::Segment window : windows) {
      add(positions_.row_block(0, window.count), x.row_block(window));
    }
  }
  x = widen_ ? (*widen_)(norm_(x)) : norm_(x);
  for (const Layer& layer : layers_) {
    x = layer(x, windows);
  }
  return x;
}

Tensor NativeLanguageModel::operator()(const native::TokenBatch& batch) const {
  // Each window also holds the ids that go before and after a text.
  const int room = positions_.rows - 2;
  std::vector<int> ids;
  std::vector<native::Segment> windows;
  // Each token is a run of `members`, which are places in `ids`.
  std::vector<int> members;
  std::vector<native::Segment> tokens;
  for (const auto [first, count] : batch.texts) {
    const Alignment text = align(std::span(batch.tokens).subspan(first, count), *tokenizer_);
    for (const std::vector<std::int64_t>& places : text.places) {
      tokens.push_back({static_cast<int>(members.size()), static_cast<int>(places.size())});
      for (const std::int64_t place : places) {
        members.push_back(std::ssize(ids) + (place / room * positions_.rows) + 1 + (place % room));
      }
    }
    for (std::span rest = text.ids; !rest.empty();) {
      const std::span part = rest.first(std::min<std::size_t>(room, rest.size()));
      rest = rest.subspan(part.size());
      windows.push_back({static_cast<int>(ids.size()), static_cast<int>(part.size()) + 2});
      ids.push_back(first_);
      ids.insert(ids.end(), part.begin(), part.end());
      ids.push_back(last_);
    }
  }
  return mean(gather(states(ids, windows), members), tokens);
}

}  // namespace espalier::pretrained
