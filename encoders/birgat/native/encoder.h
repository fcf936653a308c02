#pragma once

#include "birgat/native/layer.h"
#include "birgat/native/token_embedding.h"

namespace espalier::birgat {

/// Section 3.1: [I, d], each item's first vector.
native::Tensor encode_ontology(const native::OntologyGraph& ontology, const Config& config,
                               const native::Weights& weights,
                               const NativeTokenEmbedding& embedding);

/// The Birgat of torch/encoder.h, for parsing without libtorch.
class NativeBirgat final : public native::MemoryEncoder {
 public:
  explicit NativeBirgat(const native::EncoderSetup& setup);

  int width() const override { return config_.width; }
  native::Tensor shared_items() const override { return config_.dual ? native::Tensor() : items_; }
  native::Memory encode(const native::TokenBatch& batch) const override;

 private:
  /// `items` has the rows of one or more copies of the ontology.
  native::Tensor attend_among_items(const NativeLayer& layer, native::ConstMatrix items) const;

  /// Takes `items_` as far through the layers as they get without an utterance.
  void prepare_items();

  native::Memory encode_tokens(native::Tensor tokens, native::Segments texts,
                               const native::Relations& distances) const;
  native::Memory encode_both(native::Tensor tokens, native::Segments texts,
                             const native::Relations& distances) const;

  Config config_;
  NativeTokenEmbedding embedding_;
  std::optional<native::BiLstm> reader_;
  std::vector<NativeLayer> layers_;
  native::Tensor distance_vectors_;
  /// Empty unless the graph is `rgat`.
  native::Tensor edge_vectors_;
  native::Edges edges_;
  /// [I, d]
  native::Tensor items_;
  /// What the tokens attend to in each layer, when that does not depend on them.
  std::vector<native::KeysValues> item_memories_;
};

}  // namespace espalier::birgat
