#pragma once

#include <optional>
#include <vector>

#include "espalier/native/layers.h"
#include "espalier/native/plugin.h"
#include "pretrained/subword_batch.h"

namespace espalier::pretrained {

/// The LanguageModel of torch/language_model.h, for parsing without libtorch. Shapes name N tokens,
/// M subwords and a width D.
class NativeLanguageModel {
 public:
  /// Throws ModelError if `weights` do not fit `spec`.
  NativeLanguageModel(const Spec& spec, const native::Weights& weights);

  /// [M, D]: the last layer's states. No window may have more `ids` than there are positions.
  native::Tensor states(std::span<const int> ids, native::Segments windows) const;

  /// [N, D]: for each token, the mean state of the subwords that overlap it. A text of more
  /// subwords than there are positions is read in consecutive windows.
  native::Tensor operator()(const native::TokenBatch& batch) const;

 private:
  struct Layer {
    Layer(const Spec& spec, const native::Weights& weights);

    native::Tensor operator()(native::ConstMatrix x, native::Segments windows) const;

    native::Attention attention;
    native::Norm attention_norm;
    native::Linear expand;
    native::Linear contract;
    native::Norm feed_norm;
  };

  SubwordCutter cutter_;
  native::Embedding subwords_;
  native::Tensor positions_;
  native::Norm norm_;
  std::optional<native::Linear> widen_;
  std::vector<Layer> layers_;
};

}  // namespace espalier::pretrained
