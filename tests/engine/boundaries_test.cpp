#include <gmock/gmock.h>
#include <cmath>

#include "engine/boundaries/join_walks.h"
#include "engine/engine.h"
#include "grammar/brackets.h"
#include "grammar/validator.h"
#include "grammar/walk.h"
#include "support/errors.h"
#include "support/random_model.h"

namespace espalier::test {
namespace {

using testing::ElementsAre;

/// Each token's probabilities of beginning a request, of being inside one, and of joining two.
std::vector<BoundaryScores> boundary_scores(std::vector<BoundaryScores> probabilities) {
  for (BoundaryScores& token : probabilities) {
    std::ranges::transform(token, token.begin(), [](float share) { return std::log(share); });
  }
  return probabilities;
}

constexpr BoundaryScores surely_begins = {0.998F, 0.001F, 0.001F};
constexpr BoundaryScores surely_inside = {0.001F, 0.998F, 0.001F};
constexpr BoundaryScores surely_joins = {0.001F, 0.001F, 0.998F};

std::vector<TokenSpan> spans_in(const SegmentLattice& lattice) {
  std::vector<TokenSpan> spans;
  std::ranges::transform(lattice.segments, std::back_inserter(spans), &ScoredSpan::span);
  return spans;
}

TEST(Segments, LeaveOutConnectivesAndKeepTheUncutReadingWhenItIsLikely) {
  const Utterance text("open it and stop");
  EXPECT_THAT(spans_in(likely_segments(text, boundary_scores({surely_begins, surely_inside,
                                                              surely_joins, surely_begins}))),
              ElementsAre(TokenSpan{0, 1}, TokenSpan{3, 3}));
  EXPECT_THAT(
      spans_in(likely_segments(
          text, boundary_scores(
                    {surely_begins, surely_inside, {0.001F, 0.4F, 0.6F}, {0.99F, 0.2F, 0.001F}}))),
      ElementsAre(TokenSpan{0, 1}, TokenSpan{0, 2}, TokenSpan{0, 3}, TokenSpan{3, 3}));
}

TEST(Segments, CoverBothEndsAndStayFewWhateverTheScores) {
  std::string words;
  for (int count = 0; count < 500; ++count) {
    words += "a ";
  }
  for (const BoundaryScores& each :
       {surely_joins, surely_begins, BoundaryScores{0.3F, 0.3F, 0.3F}}) {
    const std::vector<TokenSpan> spans =
        spans_in(likely_segments(Utterance(words), boundary_scores({500, each})));
    int tokens = 0;
    for (const auto [first, last] : spans) {
      tokens += last - first + 1;
    }
    EXPECT_LE(tokens, 1500);
    EXPECT_EQ(spans.front().first, 0);
    EXPECT_EQ(std::ranges::max(spans, {}, &TokenSpan::last).last, 499);
  }
}

TEST(Dressing, IsSetAsideOnlyAtTheEndsAndNeverWhereARuleMatches) {
  const Ontology ontology =
      Ontology::parse(R"(values who { "ann" } domain d { intent ring { who: who } })");
  const Grammar grammar{Inventory(ontology, {}), ontology};
  const auto rest_of = [&](const std::string& words, const std::vector<float>& log_odds) {
    const Utterance text(words);
    return std::string(text.text(without_dressing(text, log_odds, grammar.rules().match(text))));
  };
  EXPECT_EQ(rest_of("hey ring um bob please", {5, -5, 5, 1, 5}), "ring um bob");
  EXPECT_EQ(rest_of("ring ann please", {-5, 5, 5}), "ring ann");
  EXPECT_EQ(rest_of("hey there", {5, 5}), "hey there");
  EXPECT_EQ(rest_of("喂，去酒吧？", {5, 5, -5, -5, 5, 5}), "去酒吧");
}

class JoinedWalks : public testing::Test {
 protected:
  /// An intent for each of `things`: `open` with that token, or else `stop`.
  Walk walk(const std::vector<std::optional<int>>& things, double probability) const {
    std::vector<Clause> clauses;
    clauses.reserve(things.size());
    for (const std::optional<int> thing : things) {
      clauses.push_back(thing ? Clause{IntentId{0}, {{false, {*thing, *thing}, SlotId{0}}}}
                              : Clause{IntentId{1}});
    }
    return {linearize(clauses, grammar.inventory().actions()), probability,
            std::vector<double>(things.size(), probability),
            std::vector<double>(things.size() - std::ranges::count(things, std::optional<int>()),
                                probability + 0.0625)};
  }

  SearchResult join(const SegmentLattice& lattice, std::vector<SearchResult> results,
                    int max_intents = 64) const {
    return join_walks(lattice, results, grammar.automaton(spans), {.n_best = 3}, max_intents);
  }

  std::string print(const Walk& joined) const {
    return print_brackets(frame_of(joined.actions, grammar, text, spans));
  }

  Ontology ontology = Ontology::parse("domain d { intent open { thing: span } intent stop }");
  Grammar grammar{Inventory(ontology, {}), ontology};
  Utterance text{"open doors then open gates"};
  SpanTable spans = grammar.rules().match(text);
  SegmentLattice in_two{{{{0, 1}}, {{3, 4}}}, std::vector<double>(6)};
};

TEST_F(JoinedWalks, MoveSpansToTheirPlaceAndMultiplyProbabilities) {
  const SearchResult result =
      join(in_two, {{{walk({1}, 0.8)}, 0.1}, {{walk({1}, 0.5), walk({std::nullopt}, 0.25)}, 0.2}});
  ASSERT_EQ(result.walks.size(), 2);
  EXPECT_EQ(print(result.walks[0]), "{ d [ open ( thing = doors ) ] [ open ( thing = gates ) ] }");
  EXPECT_EQ(print(result.walks[1]), "{ d [ open ( thing = doors ) ] [ stop ] }");
  EXPECT_DOUBLE_EQ(result.walks[0].probability, 0.4);
  EXPECT_THAT(result.walks[0].intent_probabilities, ElementsAre(0.8, 0.5));
  EXPECT_THAT(result.walks[0].slot_probabilities, ElementsAre(0.8 + 0.0625, 0.5625));
  EXPECT_THAT(result.walks[1].slot_probabilities, ElementsAre(0.8 + 0.0625));
  EXPECT_DOUBLE_EQ(result.empty_probability, 0.1 * 0.2);
}

TEST_F(JoinedWalks, AddUpOverTheCutsThatGiveOneFrame) {
  // The uncut reading is a third as likely as the cut.
  const SegmentLattice either{{{{0, 1}}, {{0, 4}, std::log(1.0 / 3)}, {{3, 4}}},
                              std::vector<double>(6)};
  const SearchResult result =
      join(either, {{{walk({1}, 1)}}, {{walk({1, 4}, 0.6), walk({1}, 0.4)}}, {{walk({1}, 1)}}});
  ASSERT_EQ(result.walks.size(), 2);
  EXPECT_NEAR(result.walks[0].probability, 0.75 + (0.25 * 0.6), 1e-9);
  EXPECT_NEAR(result.walks[1].probability, 0.25 * 0.4, 1e-9);
}

TEST_F(JoinedWalks, DropAnIntentThatRepeatsTheSameSpansButNotOneThatSaysNothing) {
  const auto joined = [&](const Walk& whole) {
    return print(join(uncut(text), {{{whole}}}).walks[0]);
  };
  EXPECT_EQ(joined(walk({1, 4, 1}, 1)),
            "{ d [ open ( thing = doors ) ] [ open ( thing = gates ) ] }");
  EXPECT_EQ(joined(walk({0, 3}, 1)), "{ d [ open ( thing = open ) ] [ open ( thing = open ) ] }");
  EXPECT_EQ(joined(walk({std::nullopt, std::nullopt}, 1)), "{ d [ stop ] [ stop ] }");
}

TEST_F(JoinedWalks, KeepTheFirstIntentsWithinALimit) {
  // However many readings the second request has, none of them makes the first one likelier.
  const SearchResult second{{walk({1}, 0.5), walk({0}, 0.3), walk({std::nullopt}, 0.2)}};
  const Walk kept = join(in_two, {{{walk({1}, 0.8)}}, second}, 1).walks.at(0);
  EXPECT_EQ(print(kept), "{ d [ open ( thing = doors ) ] }");
  EXPECT_TRUE(kept.truncated);
  EXPECT_DOUBLE_EQ(kept.probability, 0.8);
}

TEST(Boundaries, WithRandomWeightsGiveValidDistinctFramesWithinTheLimits) {
  int cut_short = 0;
  for (unsigned seed = 1; seed <= 12; ++seed) {
    const RandomModel model(seed, "boundaries=true");
    const Validator validator(model.info.ontology);
    const Engine engine(model.info, model.weights,
                        {.n_best = 4, .max_steps = 40, .max_intents = 3});
    for (auto text = model.texts.begin();
         const Outcome& outcome : engine.parse(requests_for(model.texts))) {
      const auto& parse = std::get<Parse>(outcome);
      std::set<std::string> frames = {print_brackets(parse.frame)};
      for (const Reading& other : parse.alternatives) {
        EXPECT_THAT(validator.check(other.frame, *text), testing::IsEmpty()) << *text;
        EXPECT_TRUE(frames.insert(print_brackets(other.frame)).second) << *text;
      }
      EXPECT_THAT(validator.check(parse.frame, *text), testing::IsEmpty()) << *text;
      EXPECT_LE(parse.frame.intent_count(), 3);
      EXPECT_TRUE(parse.confidence >= 0 && parse.confidence <= 1);
      EXPECT_EQ(std::get<Parse>(engine.parse(std::vector<Request>{{*text++}}).at(0)), parse);
      cut_short += parse.truncated ? 1 : 0;
    }
  }
  EXPECT_GT(cut_short, 0);
}

TEST(Boundaries, ALimitOnIntentsCanComeWithARequest) {
  const Parser parser;
  const std::string text = "open the trunk and set a timer for ten minutes";
  EXPECT_EQ(parser.parse(text).frame.intent_count(), 2);
  const Parse first = parser.with({.max_intents = 1}).parse(text);
  EXPECT_EQ(print_brackets(first.frame), print_brackets(parser.parse("open the trunk").frame));
  EXPECT_TRUE(first.truncated);
  EXPECT_THAT([&] { parser.with({.max_intents = 0}); }, refuses<Error>("from 1 to 64, not 0"));
}

}  // namespace
}  // namespace espalier::test
