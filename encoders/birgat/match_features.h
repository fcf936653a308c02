#pragma once

#include <vector>

#include "espalier/graph.h"

namespace espalier::birgat {

/// A row of the table of matches, which is added to the first vector of one of a text's tokens.
struct MatchFeature {
  int token;
  int row;

  auto operator<=>(const MatchFeature&) const = default;
};

/// The table has five marks for each kind of match: for the first token, every token and the last
/// token of a longest one, and for the two edges of any other. Then it has a row for each item,
/// which marks the longest entries and patterns that a slot takes, and the similar entries.
inline constexpr int match_mark_count = 5 * match_kind_count;

/// Those of one text, each once and in order.
std::vector<MatchFeature> match_features(const std::vector<RuleMatch>& matches);

}  // namespace espalier::birgat
