#include "birgat/match_features.h"

#include <algorithm>

namespace espalier::birgat {

std::vector<MatchFeature> match_features(const std::vector<RuleMatch>& matches) {
  enum Mark { first_of_longest, within_longest, last_of_longest, first_of_other, last_of_other };
  std::vector<MatchFeature> features;
  features.reserve(3 * matches.size());
  for (const RuleMatch& match : matches) {
    const int marks = static_cast<int>(match.kind) * (match_mark_count / match_kind_count);
    features.push_back({match.first, marks + (match.longest ? first_of_longest : first_of_other)});
    features.push_back({match.last, marks + (match.longest ? last_of_longest : last_of_other)});
    // Which slots have a type is the same in every utterance, so that would tell nothing.
    const bool names_slots = match.kind == MatchKind::list || match.kind == MatchKind::pattern;
    for (int token = match.first; (match.longest || match.similar) && token <= match.last;
         ++token) {
      if (match.longest) {
        features.push_back({token, marks + within_longest});
      }
      for (const int slot : names_slots ? match.slots : std::span<const int>()) {
        features.push_back({token, match_mark_count + slot});
      }
    }
  }
  std::ranges::sort(features);
  features.erase(std::ranges::unique(features).begin(), features.end());
  return features;
}

}  // namespace espalier::birgat
