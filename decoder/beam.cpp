#include "decoder/beam.h"

#include <algorithm>
#include <utility>

#include "espalier/error.h"

namespace espalier {
namespace {

Walk trace_one(const Candidate& last, std::span<const Link> trail, const ActionSpace& actions) {
  Walk walk{.probability = 1, .truncated = last.truncated};
  // The trail is followed backwards, so an intent's slots come before it does.
  double intent = 1;
  double slot = 1;
  std::size_t first_slot = 0;
  for (Link link = last.link; link.parent >= 0; link = trail[link.parent]) {
    const double probability = std::exp(static_cast<double>(link.log_prob));
    walk.actions.push_back(link.action);
    walk.probability *= probability;
    const ActionKind kind = actions.kind(link.action);
    if (kind != ActionKind::intent && kind != ActionKind::stop) {
      intent *= probability;
      slot *= probability;
      if (kind == ActionKind::slot) {
        walk.slot_probabilities.push_back(std::exchange(slot, 1));
      }
      continue;
    }
    // An INTENT or a STOP says both that the intent before has ended, and what comes next.
    const double closing = std::max<double>(trail[link.parent].closing, probability);
    if (kind == ActionKind::intent) {
      const double chosen = closing > 0 ? probability / closing : 0;
      walk.intent_probabilities.push_back(intent * chosen);
      for (; first_slot < walk.slot_probabilities.size(); ++first_slot) {
        walk.slot_probabilities[first_slot] *= chosen;
      }
    }
    intent = closing;
  }
  std::ranges::reverse(walk.actions);
  std::ranges::reverse(walk.intent_probabilities);
  std::ranges::reverse(walk.slot_probabilities);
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
