#pragma once

#include <cmath>
#include <cstdint>
#include <span>

#include "decoder/search.h"

// The rules of the beam, which the search on the CPU and the kernel on the GPU both follow.
namespace espalier {

/// How a walk's prefix extends a shorter one. Each hypothesis leaves one in a trail when it is
/// scored, so a later hypothesis, or a worse one of the same step, has a higher place there.
struct Link {
  /// A place in the trail, or -1.
  std::int32_t parent = -1;
  Action action = Action::stop;
  float log_prob = 0;
  /// The probability that the next action is neither a SLOT nor an OPEN.
  float closing = 1;
};

/// A walk's prefix, with the score that ranks it.
struct Candidate {
  float score = impossible;
  Link link;
  bool truncated = false;

  /// Ties go to the lower action, and then to the earlier parent.
  ESPALIER_HOST_DEVICE bool beats(const Candidate& other) const {
    if (score != other.score) {
      return score > other.score;
    }
    if (link.action != other.link.action) {
      return link.action < other.link.action;
    }
    return link.parent < other.link.parent;
  }
};

struct Hypothesis {
  Candidate prefix = {.score = 0};
  State state;
};

/// The candidate that ends `hypothesis`, or its child, with a STOP or a CLOSE. `blocked` is the
/// probability of the actions that a limit ruled out. It counts towards the rank, since otherwise a
/// long, right prefix would lose to any short frame.
ESPALIER_HOST_DEVICE inline Candidate ending_with(const Hypothesis& hypothesis, const Link& end,
                                                  float blocked, const SearchOptions& options) {
  const float probability = std::exp(end.log_prob);
  const float gain = blocked > 0 ? std::log(std::fmin(probability + blocked, 1.0F)) : end.log_prob;
  const float penalty = hypothesis.state.steps == 0 ? options.stop_penalty : 0;
  return {hypothesis.prefix.score + gain + penalty, end,
          hypothesis.prefix.truncated || blocked > probability};
}

struct Finished {
  Candidate walk;
  /// Of its frame.
  std::uint64_t hash = 0;
};

/// An utterance's best finished walks, best first. Places not yet taken have an impossible score.
struct NBestList {
  Finished* places = nullptr;
  int size = 0;

  /// The score that a prefix must pass to matter. Scores only fall as a walk goes on.
  ESPALIER_HOST_DEVICE float floor() const { return places[size - 1].walk.score; }

  /// `entry` competes with the walk that has its frame, or else with the last.
  ESPALIER_HOST_DEVICE void add(const Finished& entry) const {
    int at = 0;
    while (at + 1 < size && places[at].hash != entry.hash) {
      ++at;
    }
    if (entry.walk.beats(places[at].walk)) {
      for (; at > 0 && entry.walk.beats(places[at - 1].walk); --at) {
        places[at] = places[at - 1];
      }
      places[at] = entry;
    }
  }
};

/// An utterance's best candidates of one step, best first.
struct Shortlist {
  /// As many as the beam is wide.
  Candidate* places = nullptr;
  int size = 0;
  int count = 0;

  /// A candidate with a lower score has no chance of a place.
  ESPALIER_HOST_DEVICE float least(const NBestList& finished) const {
    return count < size ? finished.floor() : places[count - 1].score;
  }

  /// Gives `candidate` its place, if it has earned one.
  ESPALIER_HOST_DEVICE void offer(const Candidate& candidate) {
    if (count < size) {
      ++count;
    } else if (!candidate.beats(places[count - 1])) {
      return;
    }
    int at = count - 1;
    for (; at > 0 && candidate.beats(places[at - 1]); --at) {
      places[at] = places[at - 1];
    }
    places[at] = candidate;
  }

  /// Ends the step. Those that stop go to `finished`, and have used a place in the beam, which is
  /// what makes a beam of 1 greedy. `go_on` gets each other one that is within `margin`, as a
  /// Hypothesis. `state_at` gives the state of the one that left a link at a place in the trail.
  template <typename StateAt, typename GoOn>
  ESPALIER_HOST_DEVICE void settle(const NBestList& finished, const Automaton& choice, float margin,
                                   const StateAt& state_at, const GoOn& go_on) {
    // Each of the n-best list's places is contested as the first is.
    const float kept =
        count < finished.size ? impossible : places[finished.size - 1].score - margin;
    for (int at = 0; at < count && places[at].score > finished.floor(); ++at) {
      const Candidate& candidate = places[at];
      const State& before = state_at(candidate.link.parent);
      if (candidate.link.action == Action::stop) {
        finished.add({candidate, before.hash});
      } else if (candidate.score >= kept) {
        go_on(Hypothesis{candidate, choice.advance(before, candidate.link.action)});
      }
    }
    count = 0;
  }
};

/// Follows the trail back from each walk of an n-best list. Throws ModelError if it has none.
std::vector<Walk> trace(std::span<const Finished> n_best, std::span<const Link> trail,
                        const ActionSpace& actions);

}  // namespace espalier
