// The baselines SL and SL+CLF of the BiRGAT paper's section 4.3 (Xu et al., ICASSP 2024): a tagger
// over BiRGAT's encoder, and a classifier for what no span says.

#pragma once

#include <algorithm>

#include "birgat/config.h"

namespace espalier::slclf {

inline constexpr const char* name = "slclf";
inline constexpr const char* help =
    "a tagger over BiRGAT's encoder, with a classifier for what is unsaid (Xu et al. 2024)";
inline constexpr std::uint32_t weights_version = 1;

inline constexpr auto options = [] {
  std::array<OptionSpec, birgat::options.size() + 2> all = {{
      {"classifier", "true", "whether implied values and slotless intents get labels; false is SL"},
      {"label_count", "5", "how often one must occur in training to get a label"},
  }};
  std::ranges::copy(birgat::options, all.begin() + 2);
  return all;
}();

/// Throws Error for dual cross-attention, with which every utterance would need its own vector for
/// every tag.
inline void check_cross(const Options& given) {
  given.choice("cross", "none|one-way");
}

}  // namespace espalier::slclf
