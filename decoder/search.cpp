#include "decoder/search.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "espalier/error.h"

namespace espalier {
namespace {

constexpr float impossible = -std::numeric_limits<float>::infinity();

/// How a walk's prefix extends a shorter one. Each query leaves one, in order.
struct Link {
  int parent = -1;
  Action action = Action::stop;
  float log_prob = 0;
  /// The probability that the next action is not a SLOT.
  float closing = 1;
};

/// A walk's prefix, with the score that ranks it.
struct Candidate {
  float score = 0;
  Link link;
  bool truncated = false;

  bool beats(const Candidate& other) const {
    return score > other.score || (score == other.score && link.action < other.link.action);
  }
};

struct Hypothesis : Candidate {
  int utterance = 0;
  State state;
};

/// Puts `entry` in its place among the best-first `ranked`, and keeps at most `limit`.
template <typename Entry>
void rank(std::vector<Entry>& ranked, const Entry& entry, int limit) {
  ranked.insert(
      std::ranges::find_if(ranked, [&](const Entry& other) { return entry.beats(other); }), entry);
  if (std::ssize(ranked) > limit) {
    ranked.pop_back();
  }
}

class BeamSearch {
 public:
  BeamSearch(std::span<const Masks> utterances, const SearchOptions& options)
      : utterances_(utterances),
        options_(options),
        finished_(utterances.size()),
        results_(utterances.size()) {
    for (int utterance = 0; utterance < std::ssize(utterances); ++utterance) {
      live_.push_back({.utterance = utterance});
      finished_[utterance].reserve(options.n_best + 1);
    }
  }

  std::vector<SearchResult> run(Scorer& scorer) && {
    while (!live_.empty()) {
      ask(scorer);
      next_.clear();
      for (int index = 0; index < std::ssize(live_); ++index) {
        const int utterance = live_[index].utterance;
        propose(index);
        if (index + 1 == std::ssize(live_) || live_[index + 1].utterance != utterance) {
          advance(utterance);
        }
      }
      std::swap(live_, next_);
    }
    for (std::size_t utterance = 0; utterance < results_.size(); ++utterance) {
      if (finished_[utterance].empty()) {
        throw ModelError("the decoder's scores are not finite numbers");
      }
      for (const Hypothesis& hypothesis : finished_[utterance]) {
        results_[utterance].walks.push_back(trace(hypothesis));
      }
    }
    return std::move(results_);
  }

 private:
  void ask(Scorer& scorer) {
    first_link_ = static_cast<int>(trail_.size());
    queries_.clear();
    legal_.clear();
    for (const Hypothesis& hypothesis : live_) {
      const Automaton& support = utterances_[hypothesis.utterance].support;
      const int first = static_cast<int>(legal_.size());
      support.legal(hypothesis.state, [&](Action action) { legal_.push_back(action); });
      queries_.push_back({hypothesis.utterance,
                          hypothesis.link.parent,
                          cue_of(support, hypothesis.state, hypothesis.link.action),
                          {first, static_cast<int>(legal_.size())}});
      trail_.push_back(hypothesis.link);
    }
    log_probs_.resize(legal_.size());
    scorer.score(queries_, legal_, log_probs_);
  }

  /// The score that a prefix must pass to matter. Scores only fall as a walk goes on.
  float floor(int utterance) const {
    const std::vector<Hypothesis>& finished = finished_[utterance];
    return std::ssize(finished) < options_.n_best ? impossible : finished.back().score;
  }

  void offer(const Candidate& candidate, int utterance) {
    if (candidate.score > floor(utterance) &&
        (std::ssize(best_) < options_.beam || candidate.beats(best_.back()))) {
      rank(best_, candidate, options_.beam);
    }
  }

  /// Offers each action that the live hypothesis `index` may take.
  void propose(int index) {
    const Hypothesis& hypothesis = live_[index];
    const State& state = hypothesis.state;
    const Automaton& choice = utterances_[hypothesis.utterance].choice;
    const RowRange legal = queries_[index].legal;
    const int parent = first_link_ + index;

    int at = legal.first;
    float blocked = 0;
    choice.legal(state, [&](Action action) {
      while (legal_[at] != action) {
        ++at;
      }
      if (!choice.fits(state, action, options_.max_steps)) {
        blocked += std::exp(log_probs_[at]);
      } else if (action != Action::stop) {
        offer({hypothesis.score + log_probs_[at], {parent, action, log_probs_[at]}},
              hypothesis.utterance);
      }
    });
    if (legal_[legal.first] != Action::stop) {
      return;
    }

    for (at = legal.past - 1; choice.grammar.actions.kind(legal_[at]) == ActionKind::slot; --at) {
      trail_[parent].closing -= std::exp(log_probs_[at]);
    }
    // A walk that a limit stops is ranked with all that it could have become. Otherwise a long,
    // right prefix would lose to any short frame.
    const float stop = log_probs_[legal.first];
    float score = hypothesis.score +
                  (blocked > 0 ? std::log(std::min(std::exp(stop) + blocked, 1.0F)) : stop);
    if (state.steps == 0) {
      score += options_.stop_penalty;
      results_[hypothesis.utterance].empty_probability = std::exp(stop);
    }
    offer({score, {parent, Action::stop, stop}, blocked > std::exp(stop)}, hypothesis.utterance);
  }

  /// Turns an utterance's best candidates into finished and live hypotheses. Those that finish
  /// have used a place in the beam, which is what makes a beam of 1 greedy.
  void advance(int utterance) {
    for (const Candidate& candidate : best_) {
      if (candidate.score <= floor(utterance)) {
        break;
      }
      const State& before = live_[candidate.link.parent - first_link_].state;
      const Hypothesis after{candidate, utterance,
                             utterances_[utterance].choice.advance(before, candidate.link.action)};
      if (candidate.link.action == Action::stop) {
        finish(after);
      } else {
        next_.push_back(after);
      }
    }
    best_.clear();
  }

  void finish(const Hypothesis& hypothesis) {
    std::vector<Hypothesis>& finished = finished_[hypothesis.utterance];
    const auto twin = std::ranges::find(finished, hypothesis.state.hash,
                                        [](const Hypothesis& other) { return other.state.hash; });
    if (twin != finished.end()) {
      if (!hypothesis.beats(*twin)) {
        return;
      }
      finished.erase(twin);
    }
    rank(finished, hypothesis, options_.n_best);
  }

  /// Follows the links back from a finished hypothesis.
  Walk trace(const Hypothesis& hypothesis) const {
    const ActionSpace& actions = utterances_[hypothesis.utterance].choice.grammar.actions;
    Walk walk{.probability = 1, .truncated = hypothesis.truncated};
    double intent = 1;
    for (Link link = hypothesis.link; link.parent >= 0; link = trail_[link.parent]) {
      const double probability = std::exp(static_cast<double>(link.log_prob));
      walk.actions.push_back(link.action);
      walk.probability *= probability;
      // An INTENT or a STOP says both that the intent before has ended, and what comes next.
      const double closing = std::max<double>(trail_[link.parent].closing, probability);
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

  std::span<const Masks> utterances_;
  SearchOptions options_;
  std::vector<Link> trail_;
  std::vector<std::vector<Hypothesis>> finished_;
  std::vector<SearchResult> results_;

  // One step's work. `live_[i]` asks `queries_[i]` and leaves `trail_[first_link_ + i]`.
  int first_link_ = 0;
  std::vector<Hypothesis> live_;
  std::vector<Hypothesis> next_;
  std::vector<Query> queries_;
  std::vector<Action> legal_;
  std::vector<float> log_probs_;
  std::vector<Candidate> best_;
};

}  // namespace

std::vector<SearchResult> search(std::span<const Masks> utterances, Scorer& scorer,
                                 const SearchOptions& options) {
  return BeamSearch(utterances, options).run(scorer);
}

}  // namespace espalier
