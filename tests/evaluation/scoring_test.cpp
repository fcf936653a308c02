// Calibration, and what `eval` counts.

#include <gmock/gmock.h>

#include "augment/sample.h"
#include "evaluation/evaluation.h"
#include "evaluation/expressible.h"
#include "grammar/actions.h"
#include "grammar/brackets.h"

namespace espalier::test {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::Pair;

TEST(Calibration, FindsTheLineThatTheClaimsWereDrawnFrom) {
  constexpr Calibration truth{.slope = 0.5, .shift = -0.7};
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed)
  std::vector<Claim> claims;
  for (int index = 0; index < 20000; ++index) {
    const double confidence = (0.5 + (index % 1000)) / 1000;
    claims.push_back({confidence, chance(truth(confidence), random)});
  }
  const Calibration found = Calibration::fit(claims, {});
  EXPECT_NEAR(found.slope, truth.slope, 0.03);
  EXPECT_NEAR(found.shift, truth.shift, 0.03);
}

TEST(Calibration, FindsWhatADoubtCostsAndIsNeverSureBesideAnUnexplainedWord) {
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed)
  Doubts word = {};
  word[number(Doubt::unexplained_word)] = 1;
  const auto fitted = [&](double right_with_word) {
    std::vector<Claim> claims;
    for (int index = 0; index < 4000; ++index) {
      claims.push_back({0.99, chance(0.99, random)});
      claims.push_back({0.99, chance(right_with_word, random), word});
    }
    return Calibration::fit(claims, Calibration::usual());
  };
  const Calibration costly = fitted(0.3);
  EXPECT_NEAR(costly(0.99), 0.99, 0.01);
  EXPECT_NEAR(costly(0.99, word), 0.3, 0.03);
  EXPECT_LT(fitted(1)(1, word), 0.8);
}

TEST(Calibration, OfFewClaimsThatAreAllAlikeStillGivesProbabilitiesInOrder) {
  EXPECT_EQ(Calibration::fit({}, {}), Calibration{});
  for (const Claim claim : {Claim{1, true}, Claim{1, false}, Claim{0, true}, Claim{0.5, false}}) {
    const Calibration line = Calibration::fit(std::vector(30, claim), {});
    EXPECT_EQ(line(0), 0);
    EXPECT_LT(line(0.3), line(0.9));
    EXPECT_LE(line(1), 1);
  }
}

TEST(Reliability, WeighsEachBinsGapByItsClaims) {
  Reliability reliability;
  for (const Claim claim : {Claim{1, true}, {0.9, true}, {0.95, false}, {0.25, true}}) {
    reliability.add(claim);
  }
  EXPECT_NEAR(reliability.error(), (0.85 + 0.75) / 4, 1e-9);
}

class Scoring : public testing::Test {
 protected:
  void add(const std::string& input, const std::string& wanted, const std::string& offered) {
    gold.push_back({input, parse_brackets(wanted)});
    predictions.push_back({parse_brackets(offered), 0.8});
  }

  std::vector<Record> gold;
  Predictions predictions;
};

TEST_F(Scoring, TakesATypedValueThatResolvesAsTheGoldDoesButNotAsExact) {
  const Ontology types =
      Ontology::parse("domain a { intent i { n: @number  t: @time | span  s: span } }");
  add("on Sunday", "{ a [ i ( t = on Sunday ) ] }", "{ a [ i ( t = Sunday ) ] }");
  add("two", "{ a [ i ( n = 2 ) ] }", "{ a [ i ( n = two ) ] }");
  add("two", "{ a [ i ( n = two ) ] }", "{ a [ i ( n = two ) ] }");
  add("two", "{ a [ i ( s = 2 ) ] }", "{ a [ i ( s = two ) ] }");
  add("by Sunday", "{ a [ i ( t = by Sunday ) ] }", "{ a [ i ( t = Sunday ) ] }");
  add("2 km, 2 miles", "{ a [ i ( n = 2 km ) ] }", "{ a [ i ( n = 2 miles ) ] }");
  const Evaluation all = evaluate(gold, predictions, nullptr, &types);
  EXPECT_EQ(all.accuracy.all.right, 3);
  EXPECT_EQ(all.accuracy.all.exact().right, 1);
  EXPECT_EQ(evaluate(gold, predictions, nullptr).accuracy.all.right, 1);
}

TEST_F(Scoring, CountsEachLabelAndPairsWhatWasMistakenForWhat) {
  add("x y", "{ a [ i ( s = x ) ] [ i ( t = y ) ] }", "{ a [ i ( s = x ) ] [ j ( s = y ) ] }");
  add("x", "{ a [ i ( s = x ) ] } { b [ k ] }", "{ b [ k ] } { a [ i ( s = X ) ] }");
  add("x", "{ b [ k ] }", "{ }");
  add("x", "{ }", "{ }");
  const Evaluation all = evaluate(gold, predictions, nullptr);

  EXPECT_THAT(all.by_domain,
              ElementsAre(Pair("a", FieldsAre(1, 2, 0)), Pair("b", FieldsAre(1, 2, 0))));
  EXPECT_THAT(all.intents.by_label,
              ElementsAre(Pair("a.i", FieldsAre(3, 2, 2)), Pair("a.j", FieldsAre(0, 1, 0)),
                          Pair("b.k", FieldsAre(2, 1, 1))));
  EXPECT_THAT(all.intents.most_confused(5),
              ElementsAre(FieldsAre("a.i", "a.j", 1), FieldsAre("b.k", "", 1)));
  EXPECT_THAT(all.slots.total(), FieldsAre(3, 3, 2));
  EXPECT_THAT(all.slots.most_confused(5), ElementsAre(FieldsAre("a.t", "a.s", 1)));
  EXPECT_THAT(all.out_of_scope, FieldsAre(1, 2, 1));
  EXPECT_NEAR(all.frame_confidence.error(), 0.3, 1e-9);
  EXPECT_EQ(all.mistakes.size(), 2);
  EXPECT_FALSE(all.inexpressible);
}

TEST_F(Scoring, CountsWhatTheOntologyCannotExpressByCause) {
  add("x", "{ a [ i ( s = x ) ] }", "{ }");
  add("x", "{ a [ j ] }", "{ }");
  const Validator validator(Ontology::parse("domain a { intent i { s: span } }"));
  const Obstacles obstacles = {why_inexpressible(gold[0], validator),
                               why_inexpressible(gold[1], validator)};
  EXPECT_THAT(evaluate(gold, predictions, &obstacles).inexpressible,
              testing::Optional(ElementsAre(Pair("unknown_intent", 1))));
}

TEST(RightIntents, NeedAllTheirSlotsAndAreRightOnlyOnce) {
  const Record gold{"x y", parse_brackets("{ a [ i ( s = x ) ] [ j ( s = y ) ] }")};
  EXPECT_THAT(right_intents(gold, parse_brackets("{ a [ j ] [ i ( s = x ) ] [ i ( s = x ) ] }")),
              ElementsAre(false, true, false));
}

}  // namespace
}  // namespace espalier::test
