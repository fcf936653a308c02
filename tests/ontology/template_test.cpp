#include "espalier/ontology.h"
#include "ontology/narrow.h"
#include "support/errors.h"

namespace espalier::test {
namespace {

constexpr const char* lamps = R"onto(
  values power { "on" "off" }
  rule please = "please", "kindly"
  rule please += "would you"
  domain home {
    intent switch {
      says "[<please>] turn {power} the {lamp}" "lights out {power=off}",
      power: power required
      says: span
      "lamp": span
      says "{lamp}; \\(really\\) {(on|off):power}"
    }
  }
  out_of_scope "hello" "I like {power}"
)onto";

Ontology with_template(const std::string& sentence, const std::string& more = "") {
  return Ontology::parse(more +
                         R"(values power { "on" } domain d { intent i { power: power says ")" +
                         sentence + "\" } }");
}

TEST(Templates, StandAmongSlotsAndPrintBackTheSame) {
  const Ontology ontology = Ontology::parse(lamps);
  const IntentSpec& intent = ontology.domains.at(0).intents.at(0);
  EXPECT_THAT(intent.templates,
              testing::ElementsAre("[<please>] turn {power} the {lamp}", "lights out {power=off}",
                                   R"({lamp}; \(really\) {(on|off):power})"));
  EXPECT_EQ(intent.slots.size(), 3);
  EXPECT_THAT(ontology.rules,
              testing::ElementsAre(TemplateRule{"please", {"please", "kindly", "would you"}}));
  EXPECT_THAT(ontology.out_of_scope, testing::ElementsAre("hello", "I like {power}"));
  EXPECT_EQ(Ontology::parse(ontology.print()), ontology);
}

TEST(Templates, CanBeTakenOut) {
  EXPECT_TRUE(has_templates(Ontology::parse(lamps)));
  EXPECT_EQ(without_templates(Ontology::parse(lamps)), Ontology::parse(R"(
    values power { "on" "off" }
    domain home { intent switch { power: power required  says: span  lamp: span } })"));
}

TEST(Templates, ThatAreMalformedOrNameNothingAreRefusedWithTheCause) {
  const std::vector<std::pair<std::string, std::string>> faults = {
      {"turn (on|off", "expected )"},
      {"turn on]", "nothing opens this ]"},
      {"(a|b;c)", "both | and ;"},
      {"turn {}", "expected a name"},
      {"{(a|b)}", "expected a colon"},
      {"{9..1:power}", "from its least number"},
      {"<plese>", "there is no rule \"plese\""},
      {"{powr}", R"(has no slot "powr"; did you mean "power"?)"},
      {"{levels:power}", "there is no list \"levels\""},
      {"{power=dim}", "\"dim\" cannot be implied"},
      {std::string(100, '(') + std::string(100, ')'), "nest at most 64"}};
  for (const auto& fault : faults) {
    EXPECT_THAT([&] { with_template(fault.first); }, refuses<OntologyError>(fault.second));
  }
  EXPECT_THAT([] { with_template("ab (c"); }, refuses<OntologyError>("ontology:1:69: expected )"));
}

TEST(Templates, RulesAreCheckedWhereTheyAreUsed) {
  EXPECT_THAT([] { with_template("<a>", R"(rule a = "<b>" rule b = "{level}")"); },
              refuses<OntologyError>("has no slot \"level\""));
  EXPECT_THAT([] { with_template("x", R"(rule a = "<b>" rule b = "[<a>]")"); },
              refuses<OntologyError>("rule \"a\" uses itself"));
  EXPECT_THAT([] { with_template("x", R"(rule a = "b" rule a = "c")"); },
              refuses<OntologyError>("declared twice"));
  EXPECT_THAT([] { with_template("x", R"(out_of_scope "{powr}")"); },
              refuses<OntologyError>("no list or slot \"powr\""));
  EXPECT_THAT([] { with_template("x", R"(rule a += "b")"); },
              refuses<OntologyError>("no rule \"a\" to add to"));
}

}  // namespace
}  // namespace espalier::test
