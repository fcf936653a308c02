#include "birgat/native/encoder.h"

#include <algorithm>

#include "birgat/relations.h"

namespace espalier::birgat {

using native::Tensor;

NativeBirgat::NativeBirgat(const native::EncoderSetup& setup)
    : config_(setup.options),
      embedding_(setup, setup.weights / "embedding", config_.width),
      edges_(item_edges(setup.ontology.items, setup.ontology.edges)),
      items_(encode_ontology(setup.ontology, config_, setup.weights / "items", embedding_)) {
  const native::Weights& weights = setup.weights;
  if (config_.lstm) {
    reader_.emplace(weights / "reader", config_.width, config_.width);
  }
  for (int index = 0; index < config_.layers; ++index) {
    layers_.emplace_back(config_, weights / ("layer" + std::to_string(index)));
  }
  const int head_width = config_.width / config_.heads;
  distance_vectors_ = weights.read("relations.distances.weight", {distance_count, head_width});
  if (config_.graph == Graph::rgat) {
    edge_vectors_ = weights.read("relations.edge_kinds.weight", {edge_kind_count, head_width});
  }
  prepare_items();
}

Tensor NativeBirgat::attend_among_items(const NativeLayer& layer, native::ConstMatrix items) const {
  if (config_.graph == Graph::none) {
    return layer.self.attend_to_self(items,
                                     native::equal_segments(items.rows / items_.rows, items_.rows));
  }
  return layer.self.norm(items, layer.self.attention.along_edges(items, edges_, edge_vectors_));
}

void NativeBirgat::prepare_items() {
  if (config_.dual) {
    items_ = attend_among_items(layers_.front(), items_);
    return;
  }
  for (const NativeLayer& layer : layers_) {
    items_ = attend_among_items(layer, items_);
    if (layer.cross) {
      item_memories_.push_back(layer.cross->attention.project_shared_keys_values(items_));
    }
    items_ = layer.feed_forward(items_);
  }
}

native::Memory NativeBirgat::encode(const native::TokenBatch& batch) const {
  const Tensor tokens = embedding_(batch);
  if (reader_) {
    add((*reader_)(tokens, batch.texts), tokens);
  }

  // Each row of the table of distances is the row above it, moved one to the right.
  const int longest = std::ranges::max(batch.texts, {}, &native::Segment::count).count;
  std::vector<std::int64_t> by_distance;
  for (int distance = 1 - longest; distance < longest; ++distance) {
    by_distance.push_back(std::clamp(distance, -far, far) + far);
  }
  const native::Relations distances{
      distance_vectors_,
      {.data = &by_distance[longest - 1], .rows = longest, .columns = longest, .stride = -1}};
  return config_.dual ? encode_both(tokens, batch.texts, distances)
                      : encode_tokens(tokens, batch.texts, distances);
}

native::Memory NativeBirgat::encode_tokens(Tensor tokens, native::Segments texts,
                                           const native::Relations& distances) const {
  for (std::size_t index = 0; index < layers_.size(); ++index) {
    const NativeLayer& layer = layers_[index];
    tokens = layer.self.attend_to_self(tokens, texts, distances);
    if (layer.cross) {
      tokens = (*layer.cross)(tokens, texts, item_memories_[index]);
    }
    tokens = layer.feed_forward(tokens);
  }
  return {tokens};
}

native::Memory NativeBirgat::encode_both(Tensor tokens, native::Segments texts,
                                         const native::Relations& distances) const {
  const auto copies = native::equal_segments(static_cast<int>(texts.size()), items_.rows);
  Tensor items(static_cast<int>(texts.size()) * items_.rows, config_.width);
  for (const native::Segment own : copies) {
    copy(items_, items.row_block(own));
  }
  for (const NativeLayer& layer : layers_) {
    // In the first layer the copies are still alike, and have attended to each other already.
    const bool first = &layer == &layers_.front();
    tokens = layer.self.attend_to_self(tokens, texts, distances);
    items = first ? items : attend_among_items(layer, items);

    const AttentionBlock& cross = *layer.cross;
    const native::KeysValues from_tokens = cross.attention.project_keys_values(tokens, texts);
    const native::KeysValues from_items =
        first ? cross.attention.project_keys_values(items_, std::span(copies).first(1))
              : cross.attention.project_keys_values(items, copies);
    items = layer.feed_forward(cross(items, copies, from_tokens));
    tokens = layer.feed_forward(cross(tokens, texts, from_items));
  }
  return {tokens, items};
}

}  // namespace espalier::birgat
