#pragma once

#include <span>
#include <vector>

#include "engine/boundaries/boundary_tagger.h"
#include "grammar/value_rules.h"

namespace espalier {

/// A run of tokens that may be one request.
struct ScoredSpan {
  TokenSpan span;
  /// For its first token to begin a request, and for the rest to be inside it.
  double score = 0;
};

/// The likely ways to cut one utterance into requests. A way is a chain of segments from the first
/// token to the last, with only connectives between them. A score is a log-probability, less that
/// of the same tokens' tags in the best chain.
struct SegmentLattice {
  /// In order of span. They make at least one chain.
  std::vector<ScoredSpan> segments;
  /// For each token and for the end, the sum of the earlier tokens' scores as connectives.
  std::vector<double> connectives = {};

  /// The score for all the tokens from `first` up to `past` to be connectives.
  double gap(int first, int past) const { return connectives[past] - connectives[first]; }
};

/// The tokens of `utterance` without those at each end that are surely dressing, and that no rule
/// matches. `dressing` has each token's log-odds.
TokenSpan without_dressing(const Utterance& utterance, std::span<const float> dressing,
                           const SpanTable& spans);

/// The lattice that leaves `utterance` whole.
SegmentLattice uncut(const Utterance& utterance);

/// The segments of the likeliest chain, and those of chains that are nearly as likely. Together
/// they have at most a few times the utterance's tokens. `scores` has one entry for each token.
SegmentLattice likely_segments(const Utterance& utterance, std::span<const BoundaryScores> scores);

}  // namespace espalier
