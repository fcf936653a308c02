#include "engine/boundaries/boundary_tagger.h"

#include <xxhash.h>
#include <algorithm>

#include "kernels/rows.h"

namespace espalier {

TaggedTokens::TaggedTokens(std::any of_lstm, native::ConstMatrix logits, native::ConstMatrix odds)
    : states(std::move(of_lstm)), boundaries(logits.rows), dressing(odds.rows) {
  if (!cpu::all_finite(logits)) {
    throw ModelError("the boundary tagger's scores are not finite numbers");
  }
  for (int token = 0; token < logits.rows; ++token) {
    std::ranges::copy(logits[token], boundaries[token].begin());
    cpu::log_softmax(boundaries[token]);
  }
  for (int token = 0; token < odds.rows; ++token) {
    dressing[token] = odds[token][0];
  }
}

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

void BoundaryLayout::append(const Utterance& utterance, const SpanTable& spans,
                            TaggerInput& input) const {
  const auto first = static_cast<int>(input.evidence.size());
  input.texts.push_back({first, utterance.size()});
  for (int token = 0; token < utterance.size(); ++token) {
    std::ranges::copy(features(utterance, token), std::back_inserter(input.ids));
  }
  input.evidence.resize(first + utterance.size());
  write_evidence(spans, std::span(input.evidence).subspan(first));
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

BoundaryTagger::BoundaryTagger(const BoundaryLayout& layout, const native::Weights& weights,
                               const StoredTensors& stored)
    : embedding_(weights / "embedding", layout.rows(), layout.width),
      lstm_(weights / "lstm", layout.width, 2 * layout.width),
      output_(weights / "output", 2 * layout.width, boundary_tag_count) {
  if (stored.contains("dressing.weight")) {
    dressing_.emplace(weights / "dressing", 2 * layout.width, 1);
  }
  if (stored.contains("evidence.weight")) {
    evidence_.emplace(weights / "evidence", BoundaryLayout::evidence_rows, layout.width);
  }
}

TaggedTokens BoundaryTagger::score(const TaggerInput& input) const {
  const native::Tensor inputs = embedding_(input.ids, BoundaryLayout::features_per_token);
  if (evidence_) {
    add((*evidence_)(input.evidence), inputs);
  }
  const native::Tensor states = lstm_(inputs, input.texts);
  return {states, output_(states), dressing_ ? (*dressing_)(states) : native::Tensor()};
}

}  // namespace espalier
