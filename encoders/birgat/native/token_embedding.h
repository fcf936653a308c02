#pragma once

#include <optional>

#include "birgat/token_features.h"
#include "espalier/native/layers.h"
#include "espalier/native/plugin.h"

namespace espalier::birgat {

/// A token's first vector: the sum of its features' rows, of the marks of what the rules match
/// there, and of a pretrained vector if it has one.
class NativeTokenEmbedding {
 public:
  NativeTokenEmbedding(const native::EncoderSetup& setup, const native::Weights& weights,
                       int width);

  /// [N, d]
  native::Tensor operator()(const native::TokenBatch& batch) const;

 private:
  TokenFeatures features_;
  native::Embedding table_;
  /// Empty without `rule_evidence`.
  native::Tensor matches_;
  std::optional<native::Linear> pretrained_;
  native::Norm norm_;
};

}  // namespace espalier::birgat
