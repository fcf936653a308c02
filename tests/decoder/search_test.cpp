#include "decoder/search.h"

#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "grammar/brackets.h"
#include "grammar/each_slot.h"
#include "grammar/walk.h"
#include "ontology/narrow.h"
#include "support/errors.h"
#include "support/random_cases.h"

namespace espalier::test {
namespace {

using History = std::vector<Action>;
/// How much a made-up model likes `action` after `history`, before normalising.
using Liking = std::function<double(const History& history, Action action)>;

std::vector<double> probabilities(const Liking& liking, const History& history,
                                  std::span<const Action> legal) {
  std::vector<double> shares;
  std::ranges::transform(legal, std::back_inserter(shares),
                         [&](Action action) { return liking(history, action); });
  const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
  std::ranges::for_each(shares, [&](double& share) { share /= total; });
  return shares;
}

class MadeUpScorer final : public Scorer {
 public:
  explicit MadeUpScorer(Liking liking) : liking_(std::move(liking)) {}

  void score(std::span<const Query> queries, std::span<const Action> legal,
             std::span<const Clue> /*clues*/, std::span<float> log_probs) override {
    for (const Query& query : queries) {
      History history = query.parent < 0 ? History{} : histories_[query.parent];
      if (query.parent >= 0) {
        history.push_back(query.step_input.previous);
      }
      const auto shares = probabilities(
          liking_, history, legal.subspan(query.legal.first, query.legal.past - query.legal.first));
      std::ranges::transform(shares, &log_probs[query.legal.first],
                             [](double share) { return std::log(share); });
      histories_.push_back(std::move(history));
    }
  }

 private:
  Liking liking_;
  std::vector<History> histories_;
};

double random_liking(const History& history, Action action) {
  std::string key = std::to_string(number(action));
  for (const Action earlier : history) {
    key.append(" ").append(std::to_string(number(earlier)));
  }
  const double liking = std::exp(static_cast<double>(std::hash<std::string>{}(key) % 6000) / 1000);
  return action == Action::stop && history.size() < 4 ? liking / 300 : liking;
}

/// An ontology, a request that may narrow it, and one utterance.
struct Task {
  Task(const Ontology& own, const Ontology& request, const std::vector<std::string>& learnt,
       const std::string& text)
      : support(Inventory(own, learnt), own),
        choice(Inventory(own, learnt), request),
        utterance(text),
        supported(support.rules().match(utterance)),
        chosen(choice.rules().match(utterance)) {}

  Masks masks() const { return {support.automaton(supported), choice.automaton(chosen)}; }

  SearchResult run(const Liking& liking, const SearchOptions& options) const {
    MadeUpScorer scorer(liking);
    return search(std::array{masks()}, scorer, options).front();
  }

  std::string brackets(const Walk& walk) const {
    return print_brackets(frame_of(walk.actions, choice, utterance, chosen));
  }

  /// The same for two walks just when their names and values are.
  std::string meaning(const History& walk) const {
    Frame frame = frame_of(walk, choice, utterance, chosen);
    for_each_intent(frame, [](const Domain&, Intent& intent) {
      std::ranges::for_each(intent.slots, [](Slot& slot) { slot.value = fold(slot.value); });
      std::ranges::sort(intent.slots, {},
                        [](const Slot& slot) { return std::tie(slot.name, slot.value); });
    });
    return print_brackets(frame);
  }

  Grammar support;
  Grammar choice;
  Utterance utterance;
  SpanTable supported;
  SpanTable chosen;
};

/// Visits every walk, and keeps each meaning's best rank.
void enumerate(const Task& task, int max_steps, const State& state, const History& history,
               double so_far, std::map<std::string, double>& best) {
  const Masks masks = task.masks();
  History supported;
  masks.support.scored(state, [&](Action action) { supported.push_back(action); });
  const std::vector<double> shares = probabilities(random_liking, history, supported);
  // What does not fit adds to the chance of ending the walk, or the child.
  const ActionSpace& actions = masks.choice.grammar.actions;
  std::map<Action, double> choices;
  masks.choice.legal(state, [&](Action action) {
    const Action ending = state.depth == 0 ? Action::stop : actions.close();
    choices[masks.choice.fits(state, action, max_steps) ? action : ending] +=
        shares[std::ranges::find(supported, action) - supported.begin()];
  });
  for (const auto& [action, share] : choices) {
    if (action == Action::stop) {
      double& rank = best[task.meaning(history)];
      rank = std::max(rank, so_far * share);
    } else {
      History longer = history;
      longer.push_back(action);
      enumerate(task, max_steps, masks.choice.advance(state, action), longer, so_far * share, best);
    }
  }
}

TEST(Search, AWideBeamEqualsEnumeration) {
  constexpr int n_best = 5;
  int beaten_greedy = 0;
  int with_children = 0;
  for (unsigned seed = 0; seed < 180; ++seed) {
    SCOPED_TRACE(seed);
    RandomCases cases(seed);
    const bool nested = seed >= 100;
    const int max_steps = nested ? 10 : 8;
    const Ontology own = nested ? cases.nested_ontology(2) : cases.ontology(2);
    const std::vector<std::string> learnt = cases.learnt_values(own);
    const Task task(own, seed % 2 == 0 ? own : narrow(own, {own.domains[0].name}), learnt,
                    cases.utterance(2));
    std::map<std::string, double> best;
    enumerate(task, max_steps, {}, {}, 1, best);
    std::vector<double> ranks;
    std::ranges::transform(best, std::back_inserter(ranks),
                           [](const auto& entry) { return entry.second; });
    std::ranges::sort(ranks, std::greater{});

    const std::vector<Walk> walks =
        task.run(random_liking, {.beam = 100'000, .n_best = n_best, .max_steps = max_steps}).walks;
    ASSERT_EQ(walks.size(), std::min<std::size_t>(n_best, ranks.size()));
    std::set<std::string> distinct;
    for (std::size_t place = 0; place < walks.size(); ++place) {
      EXPECT_NEAR(best.at(task.meaning(walks[place].actions)) / ranks[place], 1, 1e-4);
      EXPECT_TRUE(distinct.insert(task.meaning(walks[place].actions)).second);
      const std::vector<Clause> clauses =
          clauses_of(walks[place].actions, task.choice.inventory().actions());
      with_children += std::ranges::count(clauses, 1, &Clause::depth) > 0 ? 1 : 0;
    }
    beaten_greedy +=
        task.run(random_liking, {.beam = 1, .max_steps = max_steps}).walks[0].actions !=
                walks[0].actions
            ? 1
            : 0;
  }
  EXPECT_GT(beaten_greedy, 10) << "the cases are too easy to show much";
  EXPECT_GT(with_children, 10);
}

// Its actions are STOP, then 1 for a, 2 for b and 3 for s.
const Ontology two = Ontology::parse("domain d { intent a { s: span } intent b }");

/// Likes each of `first` at the start, then STOP four times as much as anything else.
Liking starting_with(const std::vector<double>& first) {
  return [first](const History& history, Action action) {
    const double later = action == Action::stop ? 4 : 1;
    return history.empty() ? first[number(action)] : later;
  };
}

TEST(Search, ABeamOfOneIsGreedyWhereAWiderOneFindsTheLikelierFrame) {
  const Task task(two, two, {}, "x");
  const Liking liking = starting_with({0.3, 0.4, 0.3});
  EXPECT_EQ(task.brackets(task.run(liking, {.beam = 1}).walks[0]), "{ d [ a ] }");  // 0.4 * 4/7
  EXPECT_EQ(task.brackets(task.run(liking, {.beam = 5}).walks[0]), "{ }");
}

TEST(Search, AMarginDropsWhatIsTooFarBehindItsStepsBest) {
  const Task task(two, two, {}, "x");
  // `a` leads by a factor of 1.25, but is less likely to stop: 0.5 * 4/7 against 0.4 * 9/11.
  const Liking liking = [](const History& history, Action action) {
    if (history.empty()) {
      return std::array{0.1, 0.5, 0.4}.at(number(action));
    }
    const double stopping = history[0] == Action{1} ? 4 : 9;
    return action == Action::stop ? stopping : 1;
  };
  EXPECT_EQ(task.brackets(task.run(liking, {.margin = std::log(1.3F)}).walks[0]), "{ d [ b ] }");
  EXPECT_EQ(task.brackets(task.run(liking, {.margin = std::log(1.2F)}).walks[0]), "{ d [ a ] }");
}

TEST(Search, AMarginLeavesAsManyFramesAsWereAskedFor) {
  const Task task(two, two, {}, "x");
  const SearchResult result =
      task.run(starting_with({0.001, 0.989, 0.01}), {.n_best = 5, .margin = std::log(2.0F)});
  EXPECT_EQ(result.walks.size(), 5);
}

TEST(Search, TheStopPenaltyChangesTheRankAndNotTheProbability) {
  const Task task(two, two, {}, "x");
  const SearchResult result =
      task.run(starting_with({0.3, 0.4, 0.3}), {.n_best = 3, .stop_penalty = -0.35F});
  EXPECT_EQ(task.brackets(result.walks[0]), "{ d [ a ] }");
  EXPECT_EQ(task.brackets(result.walks[1]), "{ }");
  EXPECT_NEAR(result.walks[1].probability, 0.3, 1e-6);
}

TEST(Search, TiesGoToTheLowerAction) {
  const Task task(two, two, {}, "x");
  EXPECT_EQ(task.brackets(task.run(starting_with({0.2, 0.4, 0.4}), {.beam = 1}).walks[0]),
            "{ d [ a ] }");
}

TEST(Search, AnIntentsProbabilityLeavesOutWhatFollowsIt) {
  const Task task(two, two, {}, "x");
  const Walk walk = task.run(starting_with({0.1, 0.8, 0.1}), {}).walks[0];
  EXPECT_NEAR(walk.probability, 0.8 * 4 / 7, 1e-6);
  EXPECT_THAT(walk.intent_probabilities,
              testing::ElementsAre(testing::DoubleNear(0.8 * 6 / 7, 1e-6)));
}

TEST(Search, ANarrowRequestDoesNotInflateProbability) {
  const Task task(two, narrow(two, {"d.b"}), {}, "x");
  const Walk walk = task.run(starting_with({0.01, 0.9, 0.09}), {}).walks[0];
  EXPECT_EQ(task.brackets(walk), "{ d [ b ] }");
  EXPECT_NEAR(walk.probability, 0.09 * 4 / 6, 1e-6);
}

TEST(Search, AChildThatLacksAllItRequiresIsNotCertainToClose) {
  const Ontology ontology = Ontology::parse(
      R"(values v { "unsaid" } domain d { intent a { s: g } group g { t: v required } })");
  const Task task(ontology, ontology, {}, "x");
  const ActionSpace& actions = task.choice.inventory().actions();
  const Liking wanting_slots = [&](const History& history, Action action) {
    const bool is_wanted = history.empty() ? actions.kind(action) == ActionKind::intent
                                           : actions.kind(action) == ActionKind::slot;
    return is_wanted ? 99 : 1;
  };
  const std::vector<Walk> walks = task.run(wanting_slots, {.n_best = 5, .max_steps = 8}).walks;
  const auto tree = std::ranges::find(walks, "{ d [ a ( s = x [ g ( t ? ) ] ) ] }",
                                      [&](const Walk& walk) { return task.brackets(walk); });
  ASSERT_NE(tree, walks.end());
  EXPECT_NEAR(tree->probability, 0.99 * (99.0 / 101) * 0.01 * 0.5, 1e-6);
}

TEST(Search, ALimitClosesTheFrameAndMarksIt) {
  const Task task(two, two, {}, "x");
  const Liking endless = [](const History&, Action action) {
    return action == Action{2} ? 1e6 : 1;
  };
  const Walk by_steps = task.run(endless, {.max_steps = 4}).walks[0];
  EXPECT_EQ(task.brackets(by_steps), "{ d [ b ] [ b ] [ b ] }");
  EXPECT_TRUE(by_steps.truncated);
  EXPECT_EQ(task.run(endless, {}).walks[0].intent_probabilities.size(), Limits::intents_per_frame);
  EXPECT_FALSE(task.run(starting_with({0.1, 0.1, 0.8}), {.max_steps = 2}).walks[0].truncated);
}

TEST(Search, GivesNoFillerWhenFewFramesExist) {
  const Task task(two, narrow(two, {"d.b"}), {}, "x");
  EXPECT_EQ(task.run(random_liking, {.n_best = 5, .max_steps = 2}).walks.size(), 2);
}

TEST(FirstChoices, KeepAWalksShapeAndIgnoreTheOntology) {
  const Task task(two, two, {}, "x y");
  const auto choose = [&](const std::vector<int>& wishes, int max_steps) {
    MadeUpScorer scorer([&](const History& history, Action action) {
      return number(action) == wishes[history.size()] ? 1000.0 : 1.0 / (1 + number(action));
    });
    return first_choices(std::array{task.masks()}, scorer, max_steps).front();
  };
  // The second wish for a span's end is before its start, so the first after it is taken.
  const std::vector<int> wishes = {2, 3, 4, 7, 3, 6, 5, 0};
  EXPECT_EQ(task.brackets(choose(wishes, 8)), "{ d [ b ( s = x y ) ( s = y ) ] }");
  EXPECT_FALSE(choose(wishes, 8).malformed);
  EXPECT_EQ(task.brackets(choose(wishes, 6)), "{ d [ b ( s = x y ) ] }");
  EXPECT_TRUE(choose(wishes, 6).malformed);
}

TEST(Search, ScoresThatAreNotNumbersAreAnError) {
  const Task task(two, two, {}, "x");
  EXPECT_THAT([&] { task.run([](const History&, Action) { return std::nan(""); }, {}); },
              refuses<ModelError>("not finite"));
}

}  // namespace
}  // namespace espalier::test
