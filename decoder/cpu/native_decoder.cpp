#include "decoder/cpu/native_decoder.h"

#include <algorithm>
#include <cmath>

#include "decoder/scorer.h"
#include "kernels/matrix.h"
#include "kernels/packed_linear.h"

namespace espalier::cpu {
namespace {

float key_scale(int width) {
  return static_cast<float>(1 / std::sqrt(static_cast<double>(width)));
}

Tensor stacked(ConstMatrix top, ConstMatrix bottom) {
  Tensor both(top.rows + bottom.rows, top.columns);
  copy(top, both.row_block(0, top.rows));
  copy(bottom, both.row_block(top.rows, bottom.rows));
  return both;
}

/// Each utterance's items, followed by its tokens.
native::KeysValues project_items_and_tokens(const DecoderWeights& weights,
                                            const native::Memory& encoded, Segments texts) {
  const int items = weights.item_count;
  const Tensor both(encoded.items.rows + encoded.tokens.rows, weights.width);
  std::vector<Segment> sequences;
  for (int first_item = 0; const Segment text : texts) {
    const int first = first_item + text.first;
    copy(encoded.items.row_block(first_item, items), both.row_block(first, items));
    copy(encoded.tokens.row_block(text), both.row_block(first + items, text.count));
    sequences.push_back({first, items + text.count});
    first_item += items;
  }
  return weights.cross.project_keys_values(both, sequences);
}

}  // namespace

DecoderWeights::DecoderWeights(const native::Weights& weights, const Inventory& inventory,
                               const DecoderConfig& config)
    : space(inventory.actions()),
      width(config.width),
      heads(config.heads),
      item_count(inventory.item_count()),
      domain_items(inventory.domain_items()),
      generated_inputs(weights.read("generated_inputs.weight", {space.first_intent, width})),
      generated_keys(weights.read("generated_keys.weight", {space.first_intent, width})),
      copy_marks(weights.read("copy_marks.weight", {2, width})),
      item_context(weights / "item_context", width, width),
      item_key(weights / "item_key", width, width),
      copy_key(weights / "copy_key", width, 2 * width),
      self_norm(weights / "self_norm", width),
      self(weights / "self", width, heads),
      self_bias(weights.read("self_bias.weight", {max_distance + 1, heads})),
      cross_norm(weights / "cross_norm", width),
      cross(weights / "cross", width, heads),
      cross_bias(weights.read("cross_bias.weight", {(2 * max_distance) + 1, heads})),
      feed_norm(weights / "feed_norm", width),
      expand(weights / "expand", width, config.inner_width),
      contract(weights / "contract", config.inner_width, width),
      state_norm(weights / "state_norm", width),
      gate(weights / "gate", width, gate_count),
      copy_bias(weights.read("copy_bias.weight", {(2 * max_distance) + 1, 2})) {
  if (!config.copy_items) {
    own_items = weights.read("own_items.weight", {item_count, width});
  }
  if (config.rule_evidence) {
    const Tensor bonuses = weights.read("clue_bonuses.weight", {clue_count - 1, 1});
    std::copy_n(bonuses.data, bonuses.rows, &clue_bonuses.by_clue[1]);
  }
}

ActionVectors action_vectors(const DecoderWeights& weights, ConstMatrix items) {
  if (weights.own_items.rows > 0) {
    items = weights.own_items;
  }
  const ConstMatrix selectable = items.row_block(0, static_cast<int>(weights.domain_items.size()));
  const Tensor with_domains = gather(items, weights.domain_items);
  native::add(selectable, with_domains);
  const Tensor keys = stacked(weights.generated_keys, weights.item_key(with_domains));
  const ActionSpace& space = weights.space;
  const float scale = key_scale(weights.width);
  for (float& value : std::span(keys.data, keys.rows * keys.columns)) {
    value *= scale;
  }
  return {.inputs = stacked(weights.generated_inputs, selectable),
          .contexts = stacked(Tensor::zeros(weights.space.first_intent, weights.width),
                              weights.item_context(selectable)),
          .keys = keys,
          .intents = std::make_shared<PackedLinear>(
              keys.row_block(space.first_intent, space.first_slot - space.first_intent),
              std::span<const float>(), weights.item_key.packed().precision())};
}

DecoderInput decoder_input(const DecoderWeights& weights, const ActionVectors& shared,
                           const native::Memory& encoded, Segments texts) {
  const int width = weights.width;
  const Tensor& tokens = encoded.tokens;
  const Tensor marked = native::concatenate({tokens, tokens});
  native::add(weights.copy_marks.reshaped(2 * width), marked);
  DecoderInput input{
      .texts = {texts.begin(), texts.end()},
      .copy_inputs = marked.reshaped(width),
      .copy_keys = weights.copy_key(tokens, {.scale = key_scale(width)}).reshaped(width)};
  if (encoded.items.rows == 0) {
    input.actions.assign(texts.size(), shared);
    input.memory = weights.cross.project_keys_values(tokens, texts);
    return input;
  }
  for (const Segment own : native::equal_segments(std::ssize(texts), weights.item_count)) {
    input.actions.push_back(action_vectors(weights, encoded.items.row_block(own)));
  }
  input.memory = project_items_and_tokens(weights, encoded, texts);
  input.attended_items = weights.item_count;
  return input;
}

}  // namespace espalier::cpu
