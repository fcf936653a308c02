#include "decoder/search.h"

#include <algorithm>

#include "decoder/beam.h"

namespace espalier {
namespace {

struct Live : Hypothesis {
  int utterance = 0;
};

class BeamSearch {
 public:
  BeamSearch(std::span<const Masks> utterances, const SearchOptions& options)
      : utterances_(utterances),
        options_(options),
        finished_(utterances.size() * options.n_best),
        results_(utterances.size()) {
    for (int utterance = 0; utterance < std::ssize(utterances); ++utterance) {
      live_.push_back({.utterance = utterance});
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
      results_[utterance].walks =
          trace(std::span(finished_).subspan(utterance * options_.n_best, options_.n_best), trail_,
                utterances_[utterance].choice.grammar.actions);
    }
    return std::move(results_);
  }

 private:
  NBestList n_best_list(int utterance) {
    return {&finished_[utterance * options_.n_best], options_.n_best};
  }

  void ask(Scorer& scorer) {
    first_link_ = static_cast<int>(trail_.size());
    queries_.clear();
    int past = 0;
    for (const Live& hypothesis : live_) {
      const Automaton& support = utterances_[hypothesis.utterance].support;
      const Link& link = hypothesis.prefix.link;
      const int first = past;
      // Legal actions are distinct, and all are numbered below a START past the last token.
      make_room(first + number(support.grammar.actions.start(support.spans.tokens)));
      Action* next = &legal_[first];
      support.scored(hypothesis.state, [&](Action action) { *next++ = action; });
      past = static_cast<int>(next - legal_.data());
      if (hypothesis.state.field >= 0) {
        std::transform(&legal_[first], next, &clues_[first],
                       [&](Action action) { return support.clue(hypothesis.state, action); });
      } else {
        std::fill_n(&clues_[first], past - first, Clue::none);
      }
      queries_.push_back({hypothesis.utterance,
                          link.parent,
                          step_input_of(support, hypothesis.state, link.action),
                          {first, past}});
      trail_.push_back(link);
    }
    scorer.score(queries_, std::span(legal_).first(past), std::span(clues_).first(past),
                 std::span(log_probs_).first(past));
  }

  /// For so many legal actions in one step.
  void make_room(std::size_t count) {
    if (count > legal_.size()) {
      legal_.resize(2 * count);
      clues_.resize(2 * count);
      log_probs_.resize(2 * count);
    }
  }

  /// The actions that the live hypothesis `index` may take.
  std::span<const Action> choices(int index) {
    const auto& [support, choice] = utterances_[live_[index].utterance];
    // A request that narrows nothing shares its tables with the support.
    if (live_[index].state.depth == 0 && choice.grammar.intents == support.grammar.intents &&
        choice.spans.rules == support.spans.rules) {
      const auto [first, past] = queries_[index].legal;
      return std::span(legal_).subspan(first, past - first);
    }
    narrowed_.clear();
    choice.legal(live_[index].state, [&](Action action) { narrowed_.push_back(action); });
    return narrowed_;
  }

  /// Offers each of a live hypothesis's choices.
  void propose(int index) {
    const Live& hypothesis = live_[index];
    const State& state = hypothesis.state;
    const Automaton& choice = utterances_[hypothesis.utterance].choice;
    const ActionSpace actions = choice.grammar.actions;
    const RowRange legal = queries_[index].legal;
    const int parent = first_link_ + index;
    const NBestList finished = n_best_list(hypothesis.utterance);

    const bool all_fit = Automaton::all_fit(state, options_.max_steps);
    float least = best_.least(finished);
    int at = legal.first;
    float blocked = 0;
    std::optional<Link> end;
    for (const Action action : choices(index)) {
      while (legal_[at] != action) {
        ++at;
      }
      const float log_prob = log_probs_[at++];
      const float score = hypothesis.prefix.score + log_prob;
      if (!all_fit && !choice.fits(state, action, options_.max_steps)) {
        blocked += std::exp(log_prob);
      } else if (actions.is_ending(action)) {
        end = {parent, action, log_prob};
      } else if (score >= least) {
        best_.offer({score, {parent, action, log_prob}, hypothesis.prefix.truncated});
        least = best_.least(finished);
      }
    }
    if (!end) {
      return;
    }

    for (at = legal.past - 1; actions.kind(legal_[at]) == ActionKind::slot; --at) {
      trail_[parent].closing -= std::exp(log_probs_[at]);
    }
    if (at > legal.first && actions.kind(legal_[legal.first + 1]) == ActionKind::open) {
      trail_[parent].closing -= std::exp(log_probs_[legal.first + 1]);
    }
    if (state.steps == 0) {
      results_[hypothesis.utterance].empty_probability = std::exp(end->log_prob);
    }
    if (const Candidate ending = ending_with(hypothesis, *end, blocked, options_);
        ending.score >= least) {
      best_.offer(ending);
    }
  }

  void advance(int utterance) {
    best_.settle(
        n_best_list(utterance), utterances_[utterance].choice, options_.margin,
        [&](int link) -> const State& { return live_[link - first_link_].state; },
        [&](const Hypothesis& next) { next_.push_back({next, utterance}); });
  }

  std::span<const Masks> utterances_;
  SearchOptions options_;
  std::vector<Link> trail_;
  std::vector<Finished> finished_;
  std::vector<SearchResult> results_;

  // One step's work. `live_[i]` asks `queries_[i]` and leaves `trail_[first_link_ + i]`.
  int first_link_ = 0;
  std::vector<Live> live_;
  std::vector<Live> next_;
  std::vector<Query> queries_;
  std::vector<Action> legal_;
  std::vector<Clue> clues_;
  std::vector<Action> narrowed_;
  std::vector<float> log_probs_;
  std::vector<Candidate> candidates_ = std::vector<Candidate>(options_.beam);
  Shortlist best_{candidates_.data(), options_.beam};
};

}  // namespace

std::vector<SearchResult> search(std::span<const Masks> utterances, Scorer& scorer,
                                 const SearchOptions& options) {
  if (options.constrained) {
    return BeamSearch(utterances, options).run(scorer);
  }
  std::vector<SearchResult> results;
  for (Walk& walk : first_choices(utterances, scorer, options.max_steps)) {
    results.push_back({{std::move(walk)}});
  }
  return results;
}

}  // namespace espalier
