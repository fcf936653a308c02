#include "engine/boundaries/boundary_tagger.h"

#include <xxhash.h>
#include <algorithm>

#include "kernels/rows.h"

namespace espalier {

BoundaryLayout::BoundaryLayout(const ModelInfo& info)
    : vocabulary(info.words),
      affixes(static_cast<int>(info.options.integer("boundary_affixes", 1, 1 << 20))),
      width(static_cast<int>(info.options.integer("boundary_width", 1, 1024))),
      sees_rules(info.rule_evidence()) {}

std::array<int, BoundaryLayout::features_per_token> BoundaryLayout::features(
    const Utterance& utterance, int token, bool hidden) const {
  const std::string_view text = utterance.folded({token, token});
  const std::size_t affix = std::min<std::size_t>(text.size(), 3);
  const auto hashed = [&](std::string_view bytes, std::uint64_t seed) {
    return static_cast<int>(XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed) % affixes);
  };
  return {affixes + static_cast<int>(hidden ? Vocabulary::unknown : vocabulary.id(text)),
          hashed(text.substr(0, affix), utterance.tokens()[token].after_space ? 1 : 2),
          hashed(text.substr(text.size() - affix), 3)};
}

void BoundaryLayout::write_evidence(const SpanTable& spans, std::span<int> rows) const {
  for (const Match& match : spans.matches) {
    for (int token = match.first; sees_rules && match.longest && token <= match.last; ++token) {
      rows[token] |= (2 << number(match.kind)) | (token == match.first ? 1 : 0);
    }
  }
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

BoundaryTagger::BoundaryTagger(const ModelInfo& info, const native::Weights& weights,
                               const StoredTensors& stored)
    : layout_(info),
      embedding_(weights / "embedding", layout_.rows(), layout_.width),
      lstm_(weights / "lstm", layout_.width, 2 * layout_.width),
      output_(weights / "output", 2 * layout_.width, boundary_tag_count) {
  if (stored.contains("dressing.weight")) {
    dressing_.emplace(weights / "dressing", 2 * layout_.width, 1);
  }
  if (stored.contains("evidence.weight")) {
    evidence_.emplace(weights / "evidence", BoundaryLayout::evidence_rows, layout_.width);
  }
}

TaggedTokens BoundaryTagger::score(std::span<const Text> texts) const {
  constexpr int bag_size = BoundaryLayout::features_per_token;
  std::vector<native::Segment> segments;
  int tokens = 0;
  for (const auto& [utterance, spans] : texts) {
    tokens += segments.emplace_back(tokens, utterance->size()).count;
  }
  std::vector<int> ids;
  ids.reserve(static_cast<std::size_t>(tokens) * bag_size);
  std::vector<int> evidence(tokens);
  for (auto rows = segments.begin(); const auto& [utterance, spans] : texts) {
    for (int token = 0; token < utterance->size(); ++token) {
      std::ranges::copy(layout_.features(*utterance, token), std::back_inserter(ids));
    }
    layout_.write_evidence(*spans, std::span(evidence).subspan(rows++->first));
  }
  const native::Tensor inputs = embedding_(ids, bag_size);
  if (evidence_) {
    add((*evidence_)(evidence), inputs);
  }
  const native::Tensor states = lstm_(inputs, segments);
  const native::Tensor logits = output_(states);
  if (!cpu::all_finite(logits)) {
    throw ModelError("the boundary tagger's scores are not finite numbers");
  }
  TaggedTokens tagged{states, std::vector<BoundaryScores>(logits.rows)};
  for (int token = 0; token < logits.rows; ++token) {
    std::ranges::copy(logits[token], tagged.boundaries[token].begin());
    cpu::log_softmax(tagged.boundaries[token]);
  }
  if (dressing_) {
    const native::Tensor odds = (*dressing_)(states);
    for (int token = 0; token < odds.rows; ++token) {
      tagged.dressing.push_back(odds[token][0]);
    }
  }
  return tagged;
}

}  // namespace espalier
