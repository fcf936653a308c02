#include "evaluation/nesting.h"

#include <gmock/gmock.h>

#include "grammar/brackets.h"
#include "support/files.h"
#include "support/program.h"

namespace espalier::test {
namespace {

std::string outer_intents(const std::string& brackets) {
  return print_brackets(as_scored(Nested::drop, parse_brackets(brackets)));
}

TEST(NestedIntents, AreThoseThatOnlyDescribeAnEarlierValue) {
  EXPECT_EQ(outer_intents("{ mail [ send ( to = My Sister ) ] [ contact ( kin = sister ) ] }"),
            "{ mail [ send ( to = My Sister ) ] }");
  EXPECT_EQ(outer_intents("{ map [ route ( to = home ) ] } { place [ home ] }"),
            "{ map [ route ( to = home ) ] }");
  for (const char* whole :
       {"{ mail [ send ( to = Jo ) ] [ call ( who = Jo ) ( on = Skype ) ] }",
        "{ car [ heat ( to = 21 ) ] [ fan ( to = 2 ) ] }", "{ music [ pause ] [ skip ] }", "{ }"}) {
    EXPECT_EQ(outer_intents(whole), whole);
  }
}

TEST(NestedIntents, FollowTheirParentAsSiblingsInTheOrderThatTheyOpen) {
  const std::string tree = "{ d [ a ( s = x y [ b ( t = y [ c ] ) ] ) ( u = z [ e ] ) ] [ f ] }";
  EXPECT_EQ(print_brackets(with_nested(Nested::siblings, parse_brackets(tree))),
            "{ d [ a ( s = x y ) ( u = z ) ] [ b ( t = y ) ] [ c ] [ e ] [ f ] }");
  EXPECT_EQ(print_brackets(with_nested(Nested::drop, parse_brackets(tree))),
            "{ d [ a ( s = x y ) ( u = z ) ] [ f ] }");
}

TEST(NestedIntents, AreLeftOutOfBothSidesByEval) {
  const Folder folder;
  const Finished run = shell(folder.path(), R"rows(
    "$espalier" parse --text 'take me to the airport' > nested.jsonl
    echo 'navigation/get directions: take me to [the airport](destination)' |
        "$espalier" convert - > outer.jsonl
    for nested in keep drop; do
      "$espalier" eval outer.jsonl --nested $nested --json
      "$espalier" eval outer.jsonl --predictions nested.jsonl --nested $nested --json
      "$espalier" eval nested.jsonl --predictions outer.jsonl --nested $nested --json
    done)rows");
  std::vector<double> scores;
  for (const Json& line : run.records()) {
    scores.push_back(line["all"]["exact"]);
  }
  EXPECT_THAT(scores, testing::ElementsAre(0, 0, 0, 100, 100, 100)) << run.err;
}

}  // namespace
}  // namespace espalier::test
