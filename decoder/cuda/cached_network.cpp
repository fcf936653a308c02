#include "decoder/cuda/cached_network.h"

namespace espalier::cuda {

CachedNetwork::CachedNetwork(const NetworkImpl& network, const EncodedBatch& encoded, int beam,
                             int steps)
    : network_(network), encoded_(encoded) {
  const torch::Tensor& like = encoded.memory.values;
  const std::int64_t utterances = like.size(0);
  const std::int64_t heads = like.size(1);
  const std::int64_t head_width = like.size(3);
  const std::int64_t entries = std::int64_t{steps} * beam;
  cache_.keys = like.new_empty({utterances, heads, head_width, entries});
  cache_.values = like.new_empty({utterances, heads, entries, head_width});
  ancestors_ = like.new_empty({utterances, beam, entries}, torch::kBool);
  newest_ = like.new_empty({beam}, torch::kLong);
}

void CachedNetwork::start() {
  // A masked entry still takes part in the products, so it must be finite.
  cache_.keys.zero_();
  cache_.values.zero_();
  ancestors_.zero_();
  torch::arange_out(newest_, newest_.size(0));
}

torch::Tensor CachedNetwork::trace_ancestors(const torch::Tensor& parents) {
  const auto entries = torch::arange(ancestors_.size(2), newest_.options());
  const auto inherited = ancestors_.flatten(0, 1).index_select(0, parents).view_as(ancestors_);
  torch::logical_or_out(ancestors_, inherited, entries == newest_.unsqueeze(1));

  const auto back = (newest_.slice(0, -1) - entries).div(newest_.size(0), "floor");
  const auto bias = network_.self_bias->weight.index_select(0, back.clamp(0, max_distance));
  return torch::where(ancestors_.unsqueeze(1), bias.t().unsqueeze(1), impossible);
}

Scores CachedNetwork::step(const torch::Tensor& step_inputs, const torch::Tensor& parents) {
  const auto x = network_.embed(encoded_, step_inputs);
  const auto history = network_.self_norm.ptr()->forward(x);
  const layers::AttentionMemory fresh = network_.self->project_keys_values(history);
  cache_.keys.index_copy_(3, newest_, fresh.keys);
  cache_.values.index_copy_(2, newest_, fresh.values);
  const auto recalled = network_.self->forward(history, cache_, {trace_ancestors(parents)});
  newest_.add_(newest_.size(0));

  const auto states = network_.cross_attend(encoded_, step_inputs, x + recalled);
  return {network_.logits(encoded_, states, step_inputs), network_.gate->forward(states)};
}

void CachedNetwork::double_steps() {
  const auto widen = [](torch::Tensor& tensor, int dimension) {
    tensor = torch::cat({tensor, torch::zeros_like(tensor)}, dimension);
  };
  widen(cache_.keys, 3);
  widen(cache_.values, 2);
  widen(ancestors_, 2);
}

}  // namespace espalier::cuda
