#include "engine/boundaries/join_walks.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>

#include "grammar/walk.h"

namespace espalier {
namespace {

/// The share of the cuts that lead to a token, below which one is not followed.
constexpr double negligible = 1e-4;

/// A reading of an utterance's first requests.
struct PartialFrame {
  std::vector<Clause> clauses = {};
  std::vector<double> intent_probabilities = {};
  std::vector<double> slot_probabilities = {};
  bool truncated = false;
  State state = {};
  /// Of the cuts and the frame together.
  double probability = 1;
  /// What ranks it. That also has the STOP penalty, and the intents that a limit left out.
  double weight = 1;
  /// Of `weight`, what the one chain that `clauses` come from has.
  double own_weight = 1;
};

/// The readings that end at one token, and the probability of all the cuts that lead there.
struct Junction {
  std::vector<PartialFrame> readings;
  double cuts = 0;
  /// Of those cuts and no intent.
  double nothing = 0;
};

/// Readings of one frame become one, with the spans of the likeliest. Their probabilities add up,
/// unless they are `of_one_search`. There, one that a limit cut short already counts the other.
void merge_into(std::vector<PartialFrame>& readings, PartialFrame reading, bool of_one_search) {
  const auto same = std::ranges::find(readings, reading.state.hash,
                                      [](const PartialFrame& other) { return other.state.hash; });
  if (same == readings.end()) {
    readings.push_back(std::move(reading));
    return;
  }
  if (reading.own_weight > same->own_weight) {
    std::swap(reading, *same);
  }
  const bool overlap = of_one_search && (same->truncated || reading.truncated);
  same->probability = overlap ? std::max(same->probability, reading.probability)
                              : same->probability + reading.probability;
  same->weight += reading.weight;
}

void keep_best(std::vector<PartialFrame>& readings, int count) {
  std::ranges::stable_sort(readings, std::greater{}, &PartialFrame::weight);
  readings.resize(std::min<std::size_t>(readings.size(), count));
}

class WalkJoiner {
 public:
  WalkJoiner(const Automaton& whole, const SearchOptions& options, int max_intents)
      : whole_(whole), actions_(whole.grammar.actions), options_(options), most_(max_intents) {}

  /// `reading`, and then `walk`, which is of a segment that starts at `shift`. `cut` is the
  /// probability of that segment and of the connective before it, and `rank` that of the walk.
  PartialFrame extend(PartialFrame reading, const Walk& walk, int shift, double cut,
                      double rank) const {
    const bool was_full = reading.truncated;
    double kept = 1;
    std::span of_intents(walk.intent_probabilities);
    std::span of_slots(walk.slot_probabilities);
    std::vector<Clause> clauses = clauses_of(walk.actions, actions_);
    for (std::span rest(clauses); !rest.empty();) {
      const std::span tree = first_tree(rest);
      std::size_t slots = 0;
      for (Clause& clause : tree) {
        clause.shift(shift);
        slots += clause.fillings.size();
      }
      if (!is_repeat(tree, reading.clauses) && add(tree, reading)) {
        std::ranges::copy(of_intents.first(tree.size()),
                          std::back_inserter(reading.intent_probabilities));
        std::ranges::copy(of_slots.first(slots), std::back_inserter(reading.slot_probabilities));
        kept *= of_intents.front();
      }
      rest = rest.subspan(tree.size());
      of_intents = of_intents.subspan(tree.size());
      of_slots = of_slots.subspan(slots);
    }
    // What a limit left out has no bearing on whether the rest is right.
    reading.probability *= cut * (was_full ? 1 : reading.truncated ? kept : walk.probability);
    reading.truncated |= walk.truncated;
    reading.weight *= cut * rank;
    reading.own_weight *= cut * rank;
    return reading;
  }

 private:
  static bool is_repeat(std::span<const Clause> tree, std::span<const Clause> earlier) {
    return !std::ranges::all_of(tree.front().fillings, &Filling::implied) &&
           std::ranges::count(earlier, tree.front()) > 0;
  }

  /// Returns whether the limits left room for it.
  bool add(std::span<Clause> tree, PartialFrame& reading) const {
    std::vector<Action> steps = linearize({tree.begin(), tree.end()}, actions_);
    reading.truncated |= reading.state.intents == most_ ||
                         reading.state.steps + std::ssize(steps) > options_.max_steps;
    if (reading.truncated) {
      return false;
    }
    steps.pop_back();
    for (const Action action : steps) {
      reading.state = whole_.advance(reading.state, action);
    }
    std::ranges::move(tree, std::back_inserter(reading.clauses));
    return true;
  }

  const Automaton& whole_;
  const ActionSpace& actions_;
  const SearchOptions& options_;
  int most_;
};

/// What each of a segment's walks weighs in a ranking. The search has put them in order, by scores
/// that also count the STOP penalty and whatever a limit ruled out.
std::vector<double> ranks_of(const std::vector<Walk>& walks, float stop_penalty) {
  std::vector<double> ranks(walks.size());
  double next = 0;
  for (auto index = std::ssize(walks) - 1; index >= 0; --index) {
    const Walk& walk = walks[index];
    const double penalty = walk.intent_probabilities.empty() ? std::exp(stop_penalty) : 1;
    ranks[index] = next = std::max(next, walk.probability * penalty);
  }
  return ranks;
}

}  // namespace

SearchResult join_walks(const SegmentLattice& lattice, std::span<SearchResult> results,
                        const Automaton& whole, const SearchOptions& options, int max_intents) {
  if (std::ranges::any_of(results, &SearchResult::out_of_memory)) {
    return {.out_of_memory = true};
  }
  const ActionSpace& actions = whole.grammar.actions;
  const auto is_plain = [&](const Walk& walk) {
    const auto children = actions.nests() ? std::ranges::count(walk.actions, actions.open()) : 0;
    return std::ssize(walk.intent_probabilities) - children < 2;
  };
  if (results.size() == 1 && std::ranges::all_of(results.front().walks, is_plain)) {
    return std::move(results.front());
  }

  const WalkJoiner joiner(whole, options, max_intents);
  // By the first token that they have not read.
  std::map<int, Junction> junctions = {{0, {{PartialFrame()}, 1, 1}}};
  for (auto result = results.begin(); const auto& [span, score] : lattice.segments) {
    const std::vector<double> ranks = ranks_of(result->walks, options.stop_penalty);
    Junction& end = junctions[span.last + 1];
    for (const auto& [token, start] : std::views::reverse(junctions)) {
      if (token > span.first || (token == 0) != (span.first == 0)) {
        continue;
      }
      const double cut = std::exp(lattice.gap(token, span.first) + score);
      if (!start.readings.empty() && cut * start.cuts >= negligible * end.cuts) {
        end.cuts += cut * start.cuts;
        end.nothing += cut * start.nothing * result->empty_probability;
        for (const PartialFrame& reading : start.readings) {
          std::vector<PartialFrame> longer;
          for (auto rank = ranks.begin(); const Walk& walk : result->walks) {
            merge_into(longer, joiner.extend(reading, walk, span.first, cut, *rank++), true);
          }
          for (PartialFrame& each : longer) {
            merge_into(end.readings, std::move(each), false);
          }
        }
      }
    }
    keep_best(end.readings, options.beam);
    ++result;
  }

  Junction& last = junctions.rbegin()->second;
  keep_best(last.readings, options.n_best);
  const Drafted first = results.front().drafted;
  const bool alike =
      std::ranges::count(results, first, &SearchResult::drafted) == std::ssize(results);
  SearchResult joined{.empty_probability = last.nothing / last.cuts,
                      .drafted = alike ? first : Drafted::some};
  for (PartialFrame& reading : last.readings) {
    joined.walks.push_back({linearize(std::move(reading.clauses), actions),
                            reading.probability / last.cuts,
                            std::move(reading.intent_probabilities),
                            std::move(reading.slot_probabilities), reading.truncated});
  }
  return joined;
}

}  // namespace espalier
