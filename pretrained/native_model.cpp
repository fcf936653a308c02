#include "pretrained/native_model.h"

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
    : cutter_(spec),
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
  SubwordBatch subwords;
  for (const auto [first, count] : batch.texts) {
    cutter_.append(std::span(batch.tokens).subspan(first, count), subwords);
  }
  return mean(gather(states(subwords.ids, subwords.windows), subwords.members), subwords.tokens);
}

}  // namespace espalier::pretrained
