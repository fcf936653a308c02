#pragma once

#include <memory>

#include "birgat/config.h"
#include "espalier/native/layers.h"

namespace espalier::birgat {

/// An attention block with its residual connection and norm.
struct AttentionBlock {
  AttentionBlock(const Config& config, const native::Weights& weights, const std::string& called)
      : attention(weights / called, config.width, config.heads),
        norm(weights / (called + "_norm"), config.width) {}

  native::Tensor operator()(native::ConstMatrix x, native::Segments texts,
                            const native::KeysValues& memory,
                            const native::Relations& relations = {}) const {
    return norm(x, attention(x, texts, memory, relations));
  }

  native::Tensor attend_to_self(native::ConstMatrix x, native::Segments texts,
                                const native::Relations& relations = {}) const {
    return (*this)(x, texts, attention.project_keys_values(x, texts), relations);
  }

  native::Attention attention;
  native::Norm norm;
};

/// Section 3.2: the three blocks of one layer. Tokens and items go through the same weights.
struct NativeLayer {
  NativeLayer(const Config& config, const native::Weights& weights)
      : self(config, weights, "self"),
        expand(weights / "expand", config.width, config.inner_width),
        contract(weights / "contract", config.inner_width, config.width),
        feed_norm(weights / "feed_norm", config.width) {
    if (config.crosses) {
      cross = std::make_unique<AttentionBlock>(config, weights, "cross");
    }
  }

  native::Tensor feed_forward(native::ConstMatrix x) const {
    return feed_norm(x, contract(expand(x, {.relu = true})));
  }

  AttentionBlock self;                    ///< Section 3.2.1
  std::unique_ptr<AttentionBlock> cross;  ///< Section 3.2.2, or null.
  native::Linear expand;
  native::Linear contract;
  native::Norm feed_norm;
};

}  // namespace espalier::birgat
