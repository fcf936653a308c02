#include "decoder/beam.h"

#include <algorithm>

#include "espalier/error.h"

namespace espalier {
namespace {

Walk trace_one(const Candidate& last, std::span<const Link> trail, const ActionSpace& actions) {
  Walk walk{.probability = 1, .truncated = last.truncated};
  double intent = 1;
  for (Link link = last.link; link.parent >= 0; link = trail[link.parent]) {
    const double probability = std::exp(static_cast<double>(link.log_prob));
    walk.actions.push_back(link.action);
    walk.probability *= probability;
    // An INTENT or a STOP says both that the intent before has ended, and what comes next.
    const double closing = std::max<double>(trail[link.parent].closing, probability);
    const ActionKind kind = actions.kind(link.action);
    if (kind == ActionKind::intent) {
      walk.intent_probabilities.push_back(closing > 0 ? intent * probability / closing : 0);
    }
    intent =
        kind == ActionKind::intent || kind == ActionKind::stop ? closing : intent * probability;
  }
  std::ranges::reverse(walk.actions);
  std::ranges::reverse(walk.intent_probabilities);
  return walk;
}

}  // namespace

std::vector<Walk> trace(std::span<const Finished> n_best, std::span<const Link> trail,
                        const ActionSpace& actions) {
  std::vector<Walk> walks;
  for (const Finished& entry : n_best) {
    if (entry.walk.score > impossible) {
      walks.push_back(trace_one(entry.walk, trail, actions));
    }
  }
  if (walks.empty()) {
    throw ModelError("the decoder's scores are not finite numbers");
  }
  return walks;
}

}  // namespace espalier
