#include "decoder/cuda/device_search.h"

#include <cmath>
#include <numeric>

namespace espalier::cuda {
namespace {

DecoderView view_of(const NetworkImpl& network, const std::optional<FixedVectors>& shared,
                    DeviceMemory& memory) {
  const auto norm = [&](const torch::nn::LayerNorm& layer) {
    return memory.norm(layer->weight, layer->bias, layer->options.eps());
  };
  std::vector<DeviceMemory::LinearPart> choices = {{network.gate->weight, network.gate->bias}};
  if (shared) {
    const auto keys =
        shared->keys[0].slice(0, network.space.first_intent, network.space.first_slot);
    choices.push_back({keys, keys.new_zeros({keys.size(0)})});
  }
  return {.width = static_cast<int>(network.gate->weight.size(1)),
          .heads = static_cast<int>(network.self->heads),
          .actions = network.space,
          .self_norm = norm(network.self_norm),
          .cross_norm = norm(network.cross_norm),
          .feed_norm = norm(network.feed_norm),
          .state_norm = norm(network.state_norm),
          .self_input = memory.queries(network.self, /*keys_values=*/true),
          .self_output = memory.linear(network.self->output),
          .cross_query = memory.queries(network.cross, /*keys_values=*/false),
          .cross_output = memory.linear(network.cross->output),
          .expand = memory.linear(network.expand),
          .contract = memory.linear(network.contract),
          .choices = memory.linear(choices),
          .copy_marks = memory.rows(network.copy_marks->weight),
          .self_bias = memory.rows(network.self_bias->weight),
          .cross_bias = memory.rows(network.cross_bias->weight),
          .copy_bias = memory.rows(network.copy_bias->weight)};
}

}  // namespace

DeviceSearch::DeviceSearch(const Accelerator& accelerator, const NetworkImpl& network,
                           std::optional<FixedVectors> shared, bool bf16)
    : accelerator_(accelerator),
      network_(network),
      shared_(std::move(shared)),
      bonuses_(network.clue_bonuses()),
      memory_(accelerator.device(), bf16),
      weights_(view_of(network, shared_, memory_)),
      of_tokens_(memory_.linear(
          {{network.cross->key_value->weight, network.cross->key_value->bias},
           {network.copy_key->weight, network.copy_key->bias, 1 / std::sqrt(weights_.width)}})),
      of_items_(memory_.linear(network.cross->key_value)) {}

EncodedView DeviceSearch::project(const EncodedRows& rows, DeviceMemory& memory) const {
  const auto product = [&](const LinearView& layer, Rows x, std::int64_t count) {
    const Rows out = memory.scratch(count, layer.outputs);
    accelerator_.launch(ProductKernel{layer, x, static_cast<int>(count), out});
    return out;
  };
  const FixedVectors fixed = shared_ ? *shared_ : network_.fixed_vectors(rows.items);
  const Rows tokens = memory.rows(rows.tokens);
  const auto items = static_cast<int>(shared_ ? 0 : rows.items.size(1));
  return {.texts = memory.send(rows.texts),
          .longest = std::ranges::max(rows.texts, {}, &Segment::count).count,
          .tokens = tokens,
          .projected = product(of_tokens_, tokens, rows.tokens.size(0)),
          .attended_items = items,
          .items = shared_
                       ? Rows()
                       : product(of_items_, memory.rows(rows.items), rows.items.size(0) * items),
          .own_fixed = fixed.keys.size(0) == 1 ? 0 : weights_.actions.first_copy,
          .fixed_inputs = memory.rows(fixed.inputs),
          .fixed_contexts = memory.rows(fixed.contexts),
          .fixed_keys = memory.rows(fixed.keys)};
}

Trails DeviceSearch::search(const PackedTables& tables, const EncodedView& encoded,
                            std::span<const std::int32_t> places, const SearchOptions& options,
                            int room) const {
  const Groups groups{static_cast<int>(places.size())};
  const Beams beams(tables, options, bonuses_, groups, room, accelerator_.device());
  DeviceMemory memory(accelerator_.device());
  const std::int64_t rows = std::int64_t{groups.blocks()} * beams.arguments().tile;
  const int steps = std::min(room, options.max_steps + 1);
  const int widest =
      std::max({weights_.self_input.outputs, weights_.expand.outputs, weights_.choices.outputs});
  const int attended = std::max(steps, encoded.attended_items + encoded.longest);
  const ScratchView scratch{
      .room = room,
      .cache = memory.scratch(std::int64_t{groups.count} * room, 2 * weights_.width),
      .most_steps = steps,
      .ancestors = memory.scratch<std::int32_t>(rows * steps),
      .state = memory.scratch(rows, weights_.width),
      .narrow = memory.scratch(rows, weights_.width),
      .wide = memory.scratch(rows, widest),
      .scores = memory.scratch(rows, weights_.heads * attended)};
  accelerator_.launch(SearchKernel<DeviceDecoder>{
      beams.arguments(), {weights_, encoded, scratch, memory.send(places)}});
  accelerator_.wait();
  return beams.read();
}

std::vector<SearchResult> DeviceSearch::run(std::span<const Masks> masks,
                                            const std::function<EncodedRows()>& encode,
                                            const SearchOptions& options) const {
  DeviceMemory memory(accelerator_.device());
  std::optional<EncodedView> encoded;
  std::vector<SearchResult> results(masks.size());
  std::vector<std::int32_t> unfinished(masks.size());
  std::iota(unfinished.begin(), unfinished.end(), 0);
  const auto search_some = [&](std::span<const std::int32_t> places, int room) {
    std::vector<Masks> own;
    std::ranges::transform(places, std::back_inserter(own), [&](int at) { return masks[at]; });
    const PackedTables tables(own);
    Trails trails;
    accelerator_.in_lane([&] {
      const c10::InferenceMode no_gradients;
      if (!encoded) {
        encoded = project(encode(), memory);
      }
      trails = search(tables, *encoded, places, options, room);
    });
    for (auto place = places.begin(); auto& found : trails.results(weights_.actions)) {
      if (found) {
        results[*place++] = std::move(*found);
      } else {
        unfinished.push_back(*place++);
      }
    }
  };
  // With more room, fewer are searched at once, so that they take no more memory.
  for (std::size_t steps = first_steps, most = masks.size(); !unfinished.empty();
       steps *= growth, most = (most + growth - 1) / growth) {
    const auto room = options.beam * std::min<std::int64_t>(steps, options.max_steps);
    const std::vector<std::int32_t> places = std::exchange(unfinished, {});
    for (std::size_t first = 0; first < places.size(); first += most) {
      search_some(std::span(places).subspan(first, std::min(most, places.size() - first)),
                  static_cast<int>(room));
    }
  }
  return results;
}

}  // namespace espalier::cuda
