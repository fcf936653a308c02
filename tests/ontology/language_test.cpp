#include "espalier/ontology.h"
#include "support/errors.h"
#include "support/random_cases.h"

namespace espalier::test {
namespace {

TEST(OntologyLanguage, ReadsEveryConstruct) {
  const Ontology read = Ontology::parse(R"(
    # A comment.
    values action { "on" = "turn on", "switch on"  "off" }
    domain car "in-vehicle control" {
      intent "switch device" {
        act: action required
        位置: span | /a\/b/ repeated "where"
      }
      intent hello
    })");

  const SlotSpec act{.name = "act", .rule = {.lists = {"action"}}, .required = true};
  const SlotSpec place{.name = "位置",
                       .rule = {.span = true, .patterns = {R"(a\/b)"}},
                       .repeated = true,
                       .description = "where"};
  EXPECT_EQ(
      read,
      (Ontology{{{"action", {{"on", {"turn on", "switch on"}}, {"off"}}}},
                {{"car", {{"switch device", {act, place}}, {"hello"}}, "in-vehicle control"}}}));
}

TEST(OntologyLanguage, TakesConditionAsAModifierExceptBeforeAColon) {
  const Ontology read =
      Ontology::parse("domain d { intent i { when: span condition  a: span condition: span } }");
  const std::vector<SlotSpec> slots = {{.name = "when", .rule = {.span = true}, .condition = true},
                                       {.name = "a", .rule = {.span = true}},
                                       {.name = "condition", .rule = {.span = true}}};
  EXPECT_EQ(read.domains[0].intents[0].slots, slots);
  EXPECT_EQ(Ontology::parse(read.print()), read);
}

TEST(OntologyLanguage, IgnoresAByteOrderMarkAndCarriageReturns) {
  EXPECT_EQ(Ontology::parse("\uFEFFdomain d { # note\r\n intent i { s: span }\r\n}\r\n"),
            Ontology::parse("domain d { intent i { s: span } }"));
}

TEST(OntologyLanguage, TakesAWordProcessorsQuotes) {
  EXPECT_EQ(
      Ontology::parse(
          R"(values v { “on” = “turn on” } domain d “a \"quoted\" word” { intent “lock up” })"),
      Ontology::parse(
          R"(values v { "on" = "turn on" } domain d "a \"quoted\" word" { intent "lock up" })"));
}

TEST(OntologyLanguage, PrintingThenParsingKeepsEverything) {
  for (unsigned seed = 0; seed < 500; ++seed) {
    RandomCases cases(seed);
    const Ontology ontology = seed % 2 == 0 ? cases.ontology() : cases.nested_ontology();
    ASSERT_EQ(Ontology::parse(ontology.print()), ontology) << "seed " << seed << "\n"
                                                           << ontology.print();
  }
}

TEST(OntologyLanguage, AnErrorHasItsLineColumnCaretAndSuggestion) {
  const auto parse = [] {
    Ontology::parse("values colour { \"red\" }\ndomain d {\n  intent i { 色: color }\n}",
                    "paint.onto");
  };
  EXPECT_THAT(parse,
              testing::ThrowsMessage<OntologyError>(testing::StrEq(
                  "paint.onto:3:17: there is no list \"color\", nor such an intent or group in "
                  "this domain; did you mean \"colour\"?\n"
                  "    intent i { 色: color }\n"
                  "                   ^")));
}

TEST(OntologyLanguage, NamesTheCauseOfEachFault) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"", "1:1: expected at least one domain"},
      {"domian d {}", "1:1: expected domain or values; did you mean \"domain\"?"},
      {"domain d { intent i { s span } }", "1:23: expected a slot's name and a colon"},
      {"domain d { intent i { s: span requird\n t: span } }",
       "1:31: expected a slot's name and a colon, or }; did you mean \"required\"?"},
      {"domain d { intent i { s: } }",
       "1:26: expected span, a list's name, a /pattern/ or a @type"},
      {"domain d { intent i { s: span }", "1:32: expected intent, group or }"},
      {"domain \"d { intent i }", "expected a closing quote"},
      {"domain d { intent i { s: /(/ } }", "1:26: this is not an RE2 pattern"},
      {"domain d { intent i intent i }", "1:28: intent \"i\" is declared twice"},
      {"domain d { }", "domain \"d\" has no intent"},
      {"values v { on } domain d { intent i }", "1:12: expected a quoted value"},
      {"domain caf\xE9 { intent i }", "1:11: the file is not UTF-8"},
  };
  for (const auto& [text, cause] : cases) {
    EXPECT_THAT([&] { Ontology::parse(text); }, refuses<OntologyError>(cause)) << text;
  }
}

}  // namespace
}  // namespace espalier::test
