// bench/exports.py puts whole exports before outside judges. These pin what is easily got wrong.

#include "grammar/export/exports.h"

#include <gmock/gmock.h>
#include <re2/re2.h>

#include "io/json.h"
#include "ontology/pattern.h"
#include "support/random_cases.h"

namespace espalier::test {
namespace {

using testing::HasSubstr;

Ontology with_pattern(const std::string& source) {
  return {{}, {{"d", {{"i", {{"s", {.patterns = {source}}}}}}}}};
}

TEST(Exports, APatternTakesJustWhatItDid) {
  const std::vector<std::string> pieces = {"a", "B", "k",  "1",  "2",  ".",  ",", "-",
                                           "]", "{", "\"", "\\", "南", "😀", " "};
  RandomCases random(1);
  for (const char* source :
       {R"(^-?\d+([.,]\d{1,2})?$)", "[一-龥]+|(?:ab|k)*?", R"([]a[:digit:]-]{2}\\?)",
        R"((?P<x>\pL\PL)+|\x{1F600})", "a{,2}|.{3,}", R"([^\w"]|()\.)"}) {
    const Json schema = Json::parse(to_json_schema(with_pattern(source)).text);
    const RE2 exported(schema["$defs"]["value1"]["pattern"].get<std::string>());
    const Pattern own(source);
    int matches = 0;
    for (int trial = 0; trial < 2000; ++trial) {
      std::string text;
      for (int left = random.below(4); left >= 0; --left) {
        text += random.pick(pieces);
      }
      ASSERT_EQ(RE2::PartialMatch(text, exported), own.matches(text)) << source << " on " << text;
      matches += own.matches(text) ? 1 : 0;
    }
    EXPECT_GT(matches, 0) << source;
  }
}

TEST(Exports, APatternThatCannotBeCarriedOverIsNamed) {
  for (const auto write : {to_gbnf, to_json_schema}) {
    EXPECT_THAT(write(with_pattern(R"(\Qa.b\E)")).lost_patterns,
                testing::ElementsAre(R"(\Qa.b\E)"));
  }
}

TEST(Exports, AvoidWhatXGrammarMisreads) {
  const Ontology ontology = Ontology::parse("domain d { intent i { s: /[-.0-9a-f:]+/  t: span } }");
  for (const auto write : {to_gbnf, to_json_schema, to_tools}) {
    const std::string text = write(ontology).text;
    EXPECT_FALSE(RE2::PartialMatch(text, R"(\\x[[:xdigit:]]{3}|minLength)")) << text;
  }
}

TEST(Exports, UsersTextStaysText) {
  const Ontology ontology = Ontology::parse(R"(
    values v { "a\"b\\" = "unsaid"  "x\n::= y" }  values none { }
    domain "d\u001b" { intent "i ] #" { s: v required  never: none  t: /[("]/ } })");
  const std::string grammar = to_gbnf(ontology).text;
  EXPECT_THAT(grammar, HasSubstr(R"(domain-1 ::= "{ \"d\\u001b\"" (intent-1-1)+ " }")"));
  EXPECT_THAT(
      grammar,
      HasSubstr(
          R"x(intent-1-1 ::= " [ \"i ] #\"" (" ( s = " value-1 " )" | " ( s ? )" | " ( t = " value-2 " )")* " ]")x"));
  EXPECT_THAT(grammar, HasSubstr(R"(value-1 ::= "\"a\\\"b\\\\\"" | "\"x\\n::= y\"")"));
  EXPECT_THAT(grammar, HasSubstr(R"(value-2 ::= "\"" (("\\\"" | [\x28])) "\"")"));
  EXPECT_EQ(Json::parse(to_json_schema(ontology).text)["$defs"]["value1"]["enum"],
            Json::array({"a\"b\\", "x\n::= y"}));
}

}  // namespace
}  // namespace espalier::test
