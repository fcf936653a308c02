#include "engine/boundaries/boundary_tagger.h"

#include <xxhash.h>
#include <algorithm>
#include <cmath>

#include "kernels/rows.h"

namespace espalier {

std::array<int, BoundaryLayout::features_per_token> BoundaryLayout::features(
    const Utterance& utterance, int token, std::int64_t word) {
  const std::string_view text = utterance.folded({token, token});
  const std::size_t affix = std::min<std::size_t>(text.size(), 3);
  const auto hashed = [](std::string_view bytes, std::uint64_t seed) {
    return static_cast<int>(XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed) % hashed_rows);
  };
  return {hashed_rows + static_cast<int>(word),
          hashed(text.substr(0, affix), utterance.tokens()[token].after_space ? 1 : 2),
          hashed(text.substr(text.size() - affix), 3)};
}

StoredTensors take_boundary_weights(StoredTensors& weights) {
  StoredTensors taken;
  std::erase_if(weights, [&](const auto& entry) {
    const bool own = entry.first.starts_with(BoundaryLayout::prefix);
    if (own) {
      taken.emplace(entry.first.substr(BoundaryLayout::prefix.size()), entry.second);
    }
    return own;
  });
  return taken;
}

BoundaryTagger::BoundaryTagger(const ModelInfo& info, const native::Weights& weights)
    : vocabulary_(info.words),
      embedding_(weights / "embedding", BoundaryLayout::rows(vocabulary_.size()),
                 BoundaryLayout::embedding_width),
      lstm_(weights / "lstm", BoundaryLayout::embedding_width, BoundaryLayout::state_width),
      output_(weights / "output", BoundaryLayout::state_width, boundary_tag_count) {
  weights.check_all_read();
}

std::vector<BoundaryScores> BoundaryTagger::score(
    std::span<const Utterance* const> utterances) const {
  constexpr int bag_size = BoundaryLayout::features_per_token;
  std::vector<int> ids;
  std::vector<native::Segment> texts;
  for (const Utterance* utterance : utterances) {
    texts.push_back({static_cast<int>(ids.size()) / bag_size, utterance->size()});
    for (int token = 0; token < utterance->size(); ++token) {
      const std::int64_t word = vocabulary_.id(utterance->folded({token, token}));
      std::ranges::copy(BoundaryLayout::features(*utterance, token, word), std::back_inserter(ids));
    }
  }
  const native::Tensor logits = output_(lstm_(embedding_(ids, bag_size), texts));
  std::vector<BoundaryScores> scores(logits.rows);
  for (int token = 0; token < logits.rows; ++token) {
    const float total = cpu::log_sum_exp(logits[token]);
    if (!std::isfinite(total)) {
      throw ModelError("the boundary tagger's scores are not finite numbers");
    }
    std::ranges::transform(logits[token], scores[token].begin(),
                           [total](float logit) { return logit - total; });
  }
  return scores;
}

}  // namespace espalier
