#include "decoder/cuda/device_search.h"

#include <cmath>
#include <numeric>

#include "decoder/cuda/beams.h"

namespace espalier::cuda {
namespace {

/// The address of a contiguous `tensor`, which stays good for as long as `held` lives.
template <typename Number = float>
Number* hold(const torch::Tensor& tensor, std::vector<torch::Tensor>& held) {
  return static_cast<Number*>(held.emplace_back(tensor.detach().contiguous()).data_ptr());
}

template <typename Number = const float>
Parts<Number> parts_of(const torch::Tensor& tensor, std::vector<torch::Tensor>& held) {
  return {hold<Number>(tensor, held), tensor.size(0) == 1 ? 0 : tensor.numel() / tensor.size(0)};
}

DecoderView view_of(const NetworkImpl& network, bool bf16, std::vector<torch::Tensor>& held) {
  const auto norm = [&](const torch::nn::LayerNorm& layer) {
    return NormView{hold(layer->weight, held), hold(layer->bias, held)};
  };
  const auto linear = [&](const layers::Linear& layer, double scale = 1) {
    const auto weight = (layer->weight.t() * scale).to(bf16 ? torch::kBFloat16 : torch::kFloat);
    return LinearView{hold<void>(weight, held), hold(layer->bias * scale, held),
                      static_cast<int>(weight.size(0)), static_cast<int>(weight.size(1))};
  };
  const auto width = static_cast<int>(network.gate->weight.size(1));
  const auto heads = static_cast<int>(network.self->heads);
  const double query_scale = std::sqrt(static_cast<double>(heads) / width);
  return {.width = width,
          .heads = heads,
          .fixed_actions = network.space.first_copy,
          .bf16 = bf16,
          .self_norm = norm(network.self_norm),
          .cross_norm = norm(network.cross_norm),
          .feed_norm = norm(network.feed_norm),
          .state_norm = norm(network.state_norm),
          .self_query = linear(network.self->query, query_scale),
          .self_key_value = linear(network.self->key_value),
          .self_output = linear(network.self->output),
          .cross_query = linear(network.cross->query, query_scale),
          .cross_output = linear(network.cross->output),
          .expand = linear(network.expand),
          .contract = linear(network.contract),
          .gate = linear(network.gate),
          .self_bias = hold(network.self_bias->weight, held),
          .cross_bias = hold(network.cross_bias->weight, held),
          .copy_bias = hold(network.copy_bias->weight, held)};
}

EncodedView view_of(const EncodedBatch& encoded, std::vector<torch::Tensor>& held) {
  return {.tokens = static_cast<int>(encoded.copy_keys.size(1) / 2),
          .attended_items = static_cast<int>(encoded.attended_items),
          .fixed_inputs = parts_of(encoded.fixed.inputs, held),
          .fixed_contexts = parts_of(encoded.fixed.contexts, held),
          .fixed_keys = parts_of(encoded.fixed.keys.mT(), held),
          .copy_inputs = parts_of(encoded.copy_inputs, held),
          .copy_keys = parts_of(encoded.copy_keys.mT(), held),
          .memory_keys = parts_of(encoded.memory.keys, held),
          .memory_values = parts_of(encoded.memory.values, held),
          .memory_lengths = hold<std::int64_t>(encoded.memory.lengths, held)};
}

}  // namespace

DeviceSearch::DeviceSearch(const Accelerator& accelerator, const NetworkImpl& network, bool bf16)
    : accelerator_(accelerator),
      bonuses_(network.clue_bonuses()),
      weights_(view_of(network, bf16, held_)) {}

std::vector<std::optional<SearchResult>> DeviceSearch::search(std::span<const Masks> masks,
                                                              const EncodedView& encoded,
                                                              std::span<const std::int32_t> rows,
                                                              const SearchOptions& options,
                                                              int room) const {
  const torch::Device device = accelerator_.device();
  std::vector<Masks> own;
  std::ranges::transform(rows, std::back_inserter(own), [&](int row) { return masks[row]; });
  const Beams beams(own, options, bonuses_, weights_.fixed_actions + (2 * encoded.tokens), room,
                    device);
  const DeviceArray<std::int32_t> rows_there(rows, device);

  std::vector<torch::Tensor> held;
  const auto words = [&](std::int64_t each) {
    return torch::empty({std::ssize(rows), each}, device);
  };
  const std::int64_t attended = std::max(room, encoded.attended_items + encoded.tokens);
  const ScratchView scratch{
      .cache = parts_of<float>(words(std::int64_t{2} * weights_.width * room), held),
      .ancestors = parts_of<std::int32_t>(words(room), held),
      .vectors = parts_of<float>(words((2 * weights_.width) + weights_.expand.outputs), held),
      .scores = parts_of<float>(words(weights_.heads * attended), held)};
  accelerator_.launch({beams.arguments(), {weights_, encoded, scratch, rows_there.data()}});
  accelerator_.wait();
  return beams.results();
}

std::vector<SearchResult> DeviceSearch::run(std::span<const Masks> masks,
                                            const EncodedBatch& encoded,
                                            const SearchOptions& options) const {
  std::vector<torch::Tensor> held;
  const EncodedView view = view_of(encoded, held);
  std::vector<SearchResult> results(masks.size());
  std::vector<std::int32_t> rows(masks.size());
  std::iota(rows.begin(), rows.end(), 0);
  for (int steps = first_steps; !rows.empty(); steps *= growth) {
    const int room = options.beam * std::min(steps, options.max_steps);
    std::vector<std::int32_t> unfinished;
    for (auto row = rows.begin(); auto& found : search(masks, view, rows, options, room)) {
      if (found) {
        results[*row++] = std::move(*found);
      } else {
        unfinished.push_back(*row++);
      }
    }
    rows = std::move(unfinished);
  }
  return results;
}

}  // namespace espalier::cuda
