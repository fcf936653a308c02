// `espalier validate`, run as a user runs it.

#include <gmock/gmock.h>
#include <format>

#include "support/files.h"
#include "support/program.h"

namespace espalier::test {
namespace {

using testing::ElementsAre;

class Validate : public testing::Test {
 protected:
  Finished run(const std::string& input, const char* flag = "--quiet") const {
    return espalier({"validate", "--ontology", ontology, flag}, input);
  }

  std::vector<std::string> faults_in(const std::string& input) const {
    return listed_faults(run(input, "--json").records().at(0));
  }

  Folder folder;
  std::string ontology = folder.write("a.onto", R"(
      values level { "loud" = "blast" }
      domain home { intent open { thing: span required } }
      domain music { intent play { genre: span  volume: level } })");
};

std::string row(const char* domain, const char* intent, const std::string& slots) {
  return std::format(
      R"({{"input": "blast jazz or soul", "semantics": [{{"domain": "{}", "intents": [{{"intent": "{}", "slots": [{}]}}]}}]}})"
      "\n",
      domain, intent, slots);
}

TEST_F(Validate, EachKindOfFaultHasItsOwnCause) {
  const std::string jazz = R"({"name": "genre", "value": "jazz"})";
  EXPECT_THAT(
      faults_in(
          row("music", "play", jazz) + row("musics", "play", jazz) + row("home", "play", jazz) +
          row("music", "play", R"({"name": "thing", "value": "jazz"})") +
          row("music", "play", R"({"name": "genre", "value": "jazz", "start": 0, "end": 4})") +
          row("music", "play", R"({"name": "genre", "value": "soul", "start": 14, "end": 19})") +
          row("music", "play", jazz + R"(, {"name": "genre", "value": "soul"})") +
          R"({"input": "a", "semantics": [{"domain": "home", "intents": []}]})"
          "\n" +
          row("music", "play", R"({"name": "genre", "value": "folk"})") + R"({"input": "a", "sem)"),
      ElementsAre("2 semantics[0] unknown_domain music",
                  "3 semantics[0].intents[0] unknown_intent -",
                  "4 semantics[0].intents[0].slots[0] unknown_slot -",
                  "5 semantics[0].intents[0].slots[0] offsets_mismatch -",
                  "6 semantics[0].intents[0].slots[0] offsets_out_of_range -",
                  "7 semantics[0].intents[0].slots[1] repeated_slot -",
                  "8 semantics[0].intents empty_domain -",
                  "9 semantics[0].intents[0].slots[0] value_not_said -", "10  invalid_json -"));
}

TEST_F(Validate, OneFaultHidesNoOtherAndBringsNoneInItsTrain) {
  EXPECT_THAT(faults_in(R"({
      "semantics": [
        {"domain": "Music", "intents": [{"intent": "paly", "slots": [
          {"name": "genre", "value": ["jazz"]}, {"name": "volum", "value": "blast"}]}]},
        {"domain": "home", "intents": [{"intent": "open"}, {"intent": "open", "slots": [{"name": "things", "value": "x"}]}]}],
      "alternatives": [{"semantics": [{"domain": "home", "intents": [{"intent": "open", "slots": []}]}]}]})"),
              ElementsAre("1 semantics[0].intents[0].slots[0] invalid_record -",
                          "1 semantics[1].intents[0].slots invalid_record -",
                          "1 semantics[0] unknown_domain music",
                          "1 semantics[0].intents[0] unknown_intent play",
                          "1 semantics[0].intents[0].slots[1] unknown_slot volume",
                          "1 semantics[0].intents[0].slots[1] value_not_canonical loud",
                          "1 semantics[1].intents[1].slots[0] unknown_slot thing",
                          "1 alternatives[0].semantics[0].intents[0].slots required_slot -"));
}

TEST_F(Validate, EndsWithTheCountsByCause) {
  const std::string lines =
      "{ \"music\" [ play ] }\n\n{ musik [ play ] } { hom [ open ( thing ? ) ] }\n{ music [\n";
  const Finished text = run(lines);
  EXPECT_EQ(text.status, 1);
  EXPECT_THAT(
      text.lines(),
      ElementsAre(
          R"(<stdin>:3: semantics[0]: there is no domain "musik"; did you mean "music"? [unknown_domain])",
          testing::StartsWith("<stdin>:3: semantics[1]: "), testing::EndsWith("[invalid_brackets]"),
          "", " faults   lines  cause", "      2       1  unknown_domain",
          "      1       1  invalid_brackets", "1 valid, 2 invalid"));
  const Json json = run(lines, "--json").records().at(0);
  EXPECT_EQ(json["causes"]["unknown_domain"], (Json{{"faults", 2}, {"lines", 1}}));
  EXPECT_EQ(json["valid_without_input"], 1);
  EXPECT_EQ(run("{ }").status, 0);
}

TEST_F(Validate, ReadsFencedAnswersAndLosesNoLineThatIsAnArray) {
  EXPECT_EQ(run("```json\n{\n \"semantics\": []\n}\n```\n```json\n{\"semantics\": []}\n```").out,
            "2 valid, 0 invalid\n");
  EXPECT_THAT(run("[]\n[{\"domain\": \"home\"}]\n{\"semantics\": []}").lines(),
              testing::Contains("1 valid, 2 invalid"));
  const Finished broken = run("[\n{\"semantics\": ", "--json");
  EXPECT_EQ(broken.status, 2);
  EXPECT_EQ(broken.records().at(0)["error"], "<stdin>:2: the JSON is cut short");
}

TEST_F(Validate, AModelsChatterDoesNotSettleTheNotation) {
  EXPECT_THAT(faults_in("Sure!\n{}\n" + row("music", "play", "") + "{ }"),
              ElementsAre("1  unknown_notation -", "2  unknown_notation -",
                          "4 semantics invalid_record -"));
}

}  // namespace
}  // namespace espalier::test
