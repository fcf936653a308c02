#include "birgat/native/token_embedding.h"

#include "birgat/match_features.h"

namespace espalier::birgat {

NativeTokenEmbedding::NativeTokenEmbedding(const native::EncoderSetup& setup,
                                           const native::Weights& weights, int width)
    : features_(setup.options, setup.vocabulary_size),
      table_(weights / "table", features_.rows(), width),
      norm_(weights / "norm", width) {
  if (setup.options.flag("rule_evidence")) {
    matches_ = weights.read("matches.weight",
                            {match_mark_count + std::ssize(setup.ontology.items), width});
  }
  if (setup.pretrained_width > 0) {
    pretrained_.emplace(weights / "pretrained", setup.pretrained_width, width);
  }
}

native::Tensor NativeTokenEmbedding::operator()(const native::TokenBatch& batch) const {
  std::vector<int> rows;
  rows.reserve(batch.ids.size() * TokenFeatures::count);
  for (const auto [first, count] : batch.texts) {
    for (int at = first; at < first + count; ++at) {
      const int previous = at == first ? TokenFeatures::no_word : batch.ids[at - 1];
      const auto own = features_(batch.tokens[at], batch.ids[at], previous);
      rows.insert(rows.end(), own.begin(), own.end());
    }
  }
  const native::Tensor sums = table_(rows, TokenFeatures::count);
  for (std::size_t text = 0; text < batch.matches.size(); ++text) {
    for (const auto [token, row] : match_features(batch.matches[text])) {
      add(matches_.row_block(row, 1), sums.row_block(batch.texts[text].first + token, 1));
    }
  }
  return pretrained_ && batch.vectors.rows > 0 ? norm_(sums, (*pretrained_)(batch.vectors))
                                               : norm_(sums);
}

}  // namespace espalier::birgat
