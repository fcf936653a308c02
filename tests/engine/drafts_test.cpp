// The early exit.

#include <gmock/gmock.h>

#include "engine/engine.h"
#include "grammar/brackets.h"
#include "grammar/validator.h"
#include "support/random_model.h"

namespace espalier::test {
namespace {

class DraftTags : public testing::Test {
 protected:
  static constexpr SlotId colour{0};
  static constexpr SlotId thing{1};

  static Clause painting(std::vector<Filling> fillings) {
    return {IntentId{0}, std::move(fillings)};
  }

  std::optional<std::vector<Filling>> spans_marked_by(const std::vector<int>& tags) const {
    std::vector<DraftChoice> chosen(tags.size());
    std::ranges::transform(tags, chosen.begin(), [](int tag) { return DraftChoice{tag}; });
    return spans_of(choices, chosen);
  }

  Ontology ontology = Ontology::parse(
      R"(values colour { "dark red" } domain d { intent paint { colour: colour  thing: span } })");
  Grammar grammar{Inventory(ontology, {}), ontology};
  SpanTable spans = grammar.rules().match(Utterance("paint it dark red"));
  Automaton automaton = grammar.automaton(spans);
  DraftChoices choices{automaton, IntentId{0}};
};

TEST_F(DraftTags, AreBeginAndInsideForEachField) {
  const std::vector<Filling> fillings = {{false, {1, 1}, thing}, {false, {2, 3}, colour}};
  const std::vector<int> tags = {0, 3, 1, 2};
  EXPECT_EQ(tags_of(choices, painting(fillings)), tags);
  EXPECT_EQ(spans_marked_by(tags), fillings);
}

TEST_F(DraftTags, CannotOverlapNorBreakARuleNorBeginInside) {
  EXPECT_FALSE(tags_of(choices, painting({{false, {1, 2}, thing}, {false, {2, 3}, colour}})));
  EXPECT_FALSE(tags_of(choices, painting({{false, {1, 1}, colour}})));
  EXPECT_FALSE(spans_marked_by(std::vector{0, 3, 2, 0}));
}

TEST(Drafts, NestAnIntentInTheOneSlotThatCanHoldIt) {
  const Ontology ontology = Ontology::parse(
      "domain d { intent go { from: span | find  to: span | find } intent find { what: span } }");
  const Grammar grammar(Inventory(ontology, {}), ontology);
  const SpanTable spans = grammar.rules().match(Utterance("from a bank to a shop"));
  const Filling from{false, {1, 2}, SlotId{0}};
  const Filling to{false, {4, 5}, SlotId{1}};
  const auto nested = [&](std::vector<Filling> found) -> std::optional<Clause> {
    std::vector<Clause> clauses = {{IntentId{0}, {from, to}}, {IntentId{1}, std::move(found)}};
    return nest(clauses, grammar.automaton(spans)) ? std::optional(clauses.back()) : std::nullopt;
  };
  const Filling shop{false, {5, 5}, SlotId{2}};
  const Filling outside{false, {2, 3}, SlotId{2}};
  EXPECT_EQ(nested({shop}), (Clause{IntentId{1}, {shop}, 1, to}));
  EXPECT_EQ(nested({outside}), (Clause{IntentId{1}, {outside}}));
  EXPECT_EQ(nested({}), std::nullopt) << "either slot could hold it";
}

std::vector<RawReading> raw_readings_of(const Engine& engine, std::span<const std::string> texts) {
  std::vector<RawReading> readings;
  for (const auto& outcome : engine.raw_readings(requests_for(texts))) {
    readings.push_back(std::get<RawReading>(outcome));
  }
  return readings;
}

TEST(Drafts, WithRandomWeightsAreValidAndWithinTheLimitsAndTheSameInAnyBatch) {
  int drafted = 0;
  for (unsigned seed = 1; seed <= 120; ++seed) {
    RandomModel model(seed, "boundaries=true drafts=true boundary_width=8", 3,
                      seed > 60 ? RandomModel::Shape::nested : RandomModel::Shape::flat);
    model.info.early_exit = {0};
    const Validator validator(model.info.ontology);
    const Engine engine(model.info, model.weights, {.max_steps = 12, .max_intents = 2});
    for (auto text = model.texts.begin();
         const RawReading& raw : raw_readings_of(engine, model.texts)) {
      EXPECT_THAT(validator.check(raw.reading.frame, *text), testing::IsEmpty()) << *text;
      EXPECT_LE(raw.reading.frame.intent_count(), 2);
      EXPECT_EQ(raw_readings_of(engine, {&*text++, 1}).front().reading, raw.reading);
      drafted += raw.drafted == Drafted::all ? 1 : 0;
    }
  }
  EXPECT_GT(drafted, 5);
}

bool is_drafted(const std::string& text, const ParserOptions& options = {}) {
  return raw_readings_of(Engine::load(Parser::bundled_model(), options), {&text, 1})
             .front()
             .drafted == Drafted::all;
}

TEST(Drafts, AnswerPlainRequestsAsTheSearchDoes) {
  const std::string text = "unlock the doors";
  EXPECT_TRUE(is_drafted(text));
  EXPECT_FALSE(is_drafted(text, {.early_exit = false}));
  EXPECT_EQ(
      print_brackets(Parser().parse(text).frame),
      print_brackets(Parser(Parser::bundled_model(), {.early_exit = false}).parse(text).frame));
}

TEST(Drafts, LeaveDoubtsAlternativesAndWhatIsRuledOutToTheSearch) {
  ASSERT_TRUE(is_drafted("unlock the doors"));
  EXPECT_FALSE(is_drafted("unlock the doors", {.n_best = 2}));
  EXPECT_FALSE(is_drafted("unlock the doors", {.only = {"music"}}));
  for (const char* text : {"unlock the doors grudgingly", "unlock the doors when I park",
                           "do not unlock the doors", "who built the pyramids"}) {
    EXPECT_FALSE(is_drafted(text)) << text;
  }
}

}  // namespace
}  // namespace espalier::test
