// Inducing an ontology, varying rows and comparing frames.

#include <set>

#include "augment/sample.h"
#include "corpus/induce.h"
#include "evaluation/accuracy.h"
#include "grammar/brackets.h"
#include "grammar/validator.h"
#include "support/errors.h"
#include "support/small_corpus.h"
#include "training/training_data.h"

namespace espalier::test {
namespace {

TEST(Induce, GivesSpansTheDomainsImpliedValuesAndRepeats) {
  const Frame synonym{{{"trip", {{"go", {{"to", "New York", "NYC", Offsets{0, 3}}}}}}}};
  const Ontology induced =
      induce({{"I am cold", parse_brackets("{ car [ heat ( way = up ) ] }")},
              {"fan down left right",
               parse_brackets("{ car [ fan ( way = down ) ( side = left ) ( side = right ) ] }")},
              {"NYC", synonym},
              {"hello"}});
  EXPECT_EQ(induced, Ontology::parse(R"(
    values car.way { "up" }
    values trip.go.to { "New York" = "NYC" }
    domain car {
      intent heat { way: span | car.way }
      intent fan { way: span | car.way  side: span repeated }
    }
    domain trip { intent go { to: span | trip.go.to } })"));
}

TEST(Induce, WordsMayMeanAnotherValueInAnotherIntent) {
  const std::vector<Record> rows = {
      {"up", {{{"car", {{"window", {{"act", "close", "up", Offsets{0, 2}}}}}}}}},
      {"up", {{{"car", {{"volume", {{"act", "up", {}, Offsets{0, 2}}}}}}}}}};
  EXPECT_EQ(induce(rows), Ontology::parse(R"(
    values car.window.act { "close" = "up" }
    domain car { intent window { act: span | car.window.act }  intent volume { act: span } })"));
}

TEST(Induce, NeedsAnIntent) {
  EXPECT_THAT([] { induce({{"hello"}}); }, refuses<Error>("no row has an intent"));
}

TEST(Swap, GivesASlotAnotherRowsWordsAndMovesTheOffsetsAfterIt) {
  const std::vector<Record> rows = {
      {"from Köln to Rome", parse_brackets("{ trip [ go ( from = Köln ) ( to = Rome ) ] }")},
      {"leave New York", parse_brackets("{ trip [ go ( from = New York ) ] }")}};
  const Ontology ontology = induce(rows);
  std::vector<Problem> problems;
  const std::vector<Record> located = locate_all(rows, ontology, problems);
  const ValueSwapper swapper(located);
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed)
  std::set<std::string> inputs;
  for (int draw = 0; draw < 50; ++draw) {
    EXPECT_EQ(swapper.swap(located[0], 0, random).frame, located[0].frame);
    const Record swapped = swapper.swap(located[0], 1, random);
    EXPECT_TRUE(Validator(ontology).check(swapped.frame, swapped.input).empty()) << swapped.input;
    inputs.insert(swapped.input);
  }
  EXPECT_THAT(inputs, testing::ElementsAre("from Köln to Rome", "from New York to Rome"));
}

TEST(SpreadSample, HasTheRareIntents) {
  std::vector<Record> rows(500, {"a", parse_brackets("{ d [ common ] }")});
  rows.push_back({"b", parse_brackets("{ d [ rare ] }")});
  const std::vector<Record> sample = spread_sample(rows, 5);
  EXPECT_EQ(sample.size(), 5);
  EXPECT_EQ(std::ranges::count(sample, "b", &Record::input), 1);
}

bool same(const std::string& a, const std::string& b) {
  return same_meaning(parse_brackets(a), parse_brackets(b));
}

TEST(ExactMatch, IgnoresDomainOrderSlotOrderCaseAndSpaces) {
  EXPECT_TRUE(same("{ a [ i ( s = 7 AM ) ( t = É ) ] } { b [ j ] } { a [ k ] }",
                   "{ b [ j ] } { a [ i ( t = é ) ( s = 7am ) ] [ k ] }"));
}

TEST(ExactMatch, CountsIntentOrderAndRepeats) {
  EXPECT_FALSE(same("{ a [ i ] [ k ] }", "{ a [ k ] [ i ] }"));
  EXPECT_FALSE(same("{ a [ i ] [ i ] }", "{ a [ i ] }"));
  EXPECT_FALSE(same("{ a [ i ( s = x ) ( s = x ) ] }", "{ a [ i ( s = x ) ] }"));
  EXPECT_FALSE(same("{ a [ i ( s = x ) ] }", "{ a [ i ( s = y ) ] }"));
}

}  // namespace
}  // namespace espalier::test
