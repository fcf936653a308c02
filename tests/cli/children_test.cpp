// Trees, from training to each output.

#include <gmock/gmock.h>
#include <format>

#include "support/files.h"
#include "support/program.h"

namespace espalier::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* syrup_bar = R"onto(
  values flavours { "vanilla" "caramel" "mint" "almond" }
  values drinks { "latte" "mocha" "cocoa" }
  domain cafe {
    group syrup {
      flavour: flavours required  pumps: @integer(1..9)
      says "{pumps} [pumps] of {flavour}", "{flavour}"
    }
    intent order {
      item: drinks  syrups: syrup repeated
      says "[I want] a {item} with {syrups+}" "a {item} with {syrups} and {syrups}" "[I want] a {item}"
    }
  })onto";

class Trees : public testing::Test {
 protected:
  Finished run(const std::string& script) const { return shell(folder.path(), script); }

  Folder folder;
  std::string ontology = folder.write("cafe.onto", syrup_bar);
};

TEST_F(Trees, AreLearntFromTemplatesAndComeOutInEachFormat) {
  const Finished trained = run(R"(
    "$espalier" train --ontology cafe.onto --out model --threads 1 --epochs 60 --set width=48
    echo 'a latte with two pumps of vanilla and three of caramel' > said.txt)");
  ASSERT_EQ(trained.status, 0) << trained.err;
  const std::string parse = R"("$espalier" parse said.txt --model model --format )";
  for (const char* backend : {"tuned", "tensor"}) {
    EXPECT_EQ(run(std::format("{}brackets --backend {}", parse, backend)).out,
              "{ cafe [ order ( item = latte ) ( syrups = two pumps of vanilla [ syrup "
              "( pumps = two ) ( flavour = vanilla ) ] ) ( syrups = three of caramel [ syrup "
              "( pumps = three ) ( flavour = caramel ) ] ) ] }\n");
  }
  EXPECT_EQ(run(parse + "tools").records().at(0).at(0).at("arguments"), Json::parse(R"(
    {"item": "latte",
     "syrups": [{"flavour": "vanilla", "pumps": 2}, {"flavour": "caramel", "pumps": 3}]})"));
  EXPECT_THAT(run(parse + "tree").out, HasSubstr("│     └─ flavour = vanilla"));

  const Json order = run(parse + "jsonl").records().at(0).at("semantics").at(0).at("intents").at(0);
  const Json& syrup = order.at("slots").at(2).at("child");
  EXPECT_EQ(syrup.at("slots").at(1).at("start"), 47);
  EXPECT_EQ(order.at("slots").at(2).at("match"), "child");
  EXPECT_LE(order.at("confidence"), syrup.at("confidence"));

  for (const char* format : {"jsonl", "brackets", "tools"}) {
    const Finished checked =
        run(std::format(R"({}{} | "$espalier" validate --model model -)", parse, format));
    EXPECT_EQ(checked.status, 0) << format << checked.out << checked.err;
  }
}

TEST_F(Trees, AreRefusedByATaggerWhereASlotTakesNothingElse) {
  const Finished refused = run(R"("$espalier" train --ontology cafe.onto --out m --encoder slclf)");
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr(R"(slot "syrups" of "order" takes nothing but)"));
}

TEST_F(Trees, GiveATaggerTheWordsOfASlotThatTakesThoseToo) {
  const Finished parsed = run(R"rows(
    for kin in son aunt boss dad; do echo "call: ring [my [$kin](kin)](who > contact)"; done > a.rows
    "$espalier" train --train a.rows --out model --encoder slclf --epochs 60 --set width=32
    "$espalier" parse --model model --format brackets --text 'ring my aunt')rows");
  EXPECT_EQ(parsed.out, "{ general [ call ( who = my aunt ) ] }\n") << parsed.err;
}

TEST_F(Trees, InToolCallsAreCheckedArgumentByArgument) {
  const Finished checked = espalier({"validate", "--ontology", ontology, "--json"}, R"(
[{"name": "cafe__order", "arguments": {"syrups": [{"flavour": "mint", "pumps": 12}, "mint"]}}]
[{"name": "cafe__syrup", "arguments": {"flavour": "mint"}}])");
  EXPECT_THAT(listed_faults(checked.records().at(0)),
              ElementsAre(HasSubstr("syrups[0].pumps value_not_allowed"),
                          HasSubstr("syrups[1] value_not_allowed"), HasSubstr("group_as_request")));
}

TEST_F(Trees, AreRightOnlyIfEachPartIsInItsOwnSlot) {
  const Finished scored = run(R"rows(
    echo 'order: [[2](n) [mint](f)](s > syrup) [[3](n) [nut](f)](s > syrup)' > gold.rows
    echo '{"input": "2 mint 3 nut", "semantics": [{"domain": "general", "intents": [
      {"intent": "order", "slots": [{"name": "s", "value": "3 nut", "child": {"intent": "syrup",
        "slots": [{"name": "f", "value": "nut"}, {"name": "n", "value": "3"}]}},
       {"name": "s", "value": "2 mint", "child": {"intent": "syrup",
        "slots": [{"name": "n", "value": "2"}, {"name": "f", "value": "mint"}]}}]}]}]}' |
      tr -d '\n' > reordered.txt
    sed 's/"3 nut"/"x"/; s/"2 mint"/"3 nut"/; s/"x"/"2 mint"/' reordered.txt > swapped.txt
    "$espalier" eval gold.rows --predictions reordered.txt --json
    "$espalier" eval gold.rows --predictions swapped.txt --json
    "$espalier" eval gold.rows --predictions swapped.txt --json --nested drop)rows");
  std::vector<double> scores;
  for (const Json& line : scored.records()) {
    scores.push_back(line["all"]["exact"]);
  }
  EXPECT_THAT(scores, ElementsAre(100, 0, 100)) << scored.err;
}

TEST(BundledTrees, KeepARemindersMessageFromBeingSentNow) {
  EXPECT_THAT(
      espalier({"parse", "--format", "brackets", "--text", "remind me to text mom tonight"}).out,
      testing::MatchesRegex(
          R"(\{ reminder \[ create reminder .*\( todo = text mom \[ send message )"
          R"(\( recipient = mom [^{]*)"));
}

}  // namespace
}  // namespace espalier::test
