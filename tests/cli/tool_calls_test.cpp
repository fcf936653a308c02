// Tool calls: exported, written, validated and scored.

#include <gmock/gmock.h>
#include <re2/re2.h>
#include <format>
#include <map>

#include "grammar/export/exports.h"
#include "grammar/export/tool_names.h"
#include "records/tool_calls.h"
#include "support/files.h"
#include "support/program.h"
#include "support/random_cases.h"

namespace espalier::test {
namespace {

constexpr const char* home_with_types = R"(
  values rooms { "kitchen"  "living room" = "lounge" }
  values levels { "max" = "full"  "0" = "zero" }
  domain home {
    intent "set heat" { degrees: levels | @number(10..32) required  room: rooms repeated }
    intent timer { length: @duration  "at what": @time | span }
  }
  domain 车 { intent 开窗 { 位置: span } })";

class ToolCalls : public testing::Test {
 protected:
  std::vector<std::string> faults_of(const std::string& input, int valid) const {
    const Json verdict =
        espalier({"validate", "--ontology", ontology, "--json"}, input).records().at(0);
    EXPECT_EQ(verdict["valid"], valid) << input;
    return listed_faults(verdict);
  }

  Folder folder;
  std::string ontology = folder.write("home.onto", home_with_types);
};

TEST_F(ToolCalls, NamesAreShortUniqueAndNeverChange) {
  EXPECT_EQ(function_name("alarm", "create alarm"), "alarm__create-alarm");
  EXPECT_EQ(argument_name("date time"), "date-time");
  // The first 12 digits of XXH64 of "3:车__开窗" and of "fromloc.city".
  EXPECT_EQ(function_name("车", "开窗"), "x--2acbcb20244b");
  EXPECT_EQ(argument_name("fromloc.city"), "fromloc_city--d243b59846b1");

  const std::vector<std::string> pieces = {"a", "B", "_", " ", "-", ".", "é", std::string(30, 'a')};
  RandomCases random(1);
  const auto any_name = [&] {
    std::string name;
    for (int left = random.below(4); left >= 0; --left) {
      name += random.pick(pieces);
    }
    return name;
  };
  std::map<std::string, std::pair<std::string, std::string>> meanings;
  for (int trial = 0; trial < 20'000; ++trial) {
    const std::pair names(any_name(), any_name());
    const std::string function = function_name(names.first, names.second);
    ASSERT_TRUE(RE2::FullMatch(function, "[A-Za-z0-9_-]{1,64}")) << function;
    ASSERT_EQ(meanings.try_emplace(function, names).first->second, names) << function;
  }
}

TEST_F(ToolCalls, TheExportRequiresEveryArgumentAndLetsEachBeNull) {
  const Json tools = Json::parse(to_tools(Ontology::parse(home_with_types)).text);
  EXPECT_EQ(tools[0], Json::parse(R"x({"type": "function", "function": {
    "name": "home__set-heat", "description": "set heat (in home)", "strict": true,
    "parameters": {"type": "object", "properties": {
      "degrees": {"description": "degrees (a number)", "anyOf": [
        {"type": "number", "minimum": 10, "maximum": 32},
        {"type": "string", "enum": ["max", "0"]}, {"type": "null"}]},
      "room": {"description": "room", "anyOf": [
        {"type": "array", "items": {"type": "string", "enum": ["kitchen", "living room"]}},
        {"type": "null"}]}},
      "required": ["degrees", "room"], "additionalProperties": false}}})x"));
  EXPECT_EQ(tools[2]["function"]["description"], "开窗 (in 车)");
}

TEST_F(ToolCalls, AnArgumentIsWhatWasResolvedOrElseTheEntryOrTheWords) {
  const Ontology home = Ontology::parse(home_with_types);
  const Frame frame{
      {{"home",
        {{"set heat", {{"degrees", "twenty", {}, {}, Resolved{.value = 20}}, {"room", "kitchen"}}},
         {"set heat", {{"degrees", "0", "zero", {}, Resolved{.value = 0}}}},
         {"set heat", {{"degrees", "max", "full"}}}}}}};
  EXPECT_EQ(write_tool_calls(frame, home), Json::parse(R"([
    {"name": "home__set-heat", "arguments": {"degrees": 20, "room": ["kitchen"]}},
    {"name": "home__set-heat", "arguments": {"degrees": 0, "room": null}},
    {"name": "home__set-heat", "arguments": {"degrees": "max", "room": null}}])"));
}

TEST_F(ToolCalls, ADurationKeepsItsDirection) {
  for (const auto& [words, seconds] :
       {std::pair{"10 minutes earlier", -600}, {"10 minutes later", 600}}) {
    const Slot slot{"length", words, {}, {}, resolve(words, ValueType::duration)};
    const Json calls =
        write_tool_calls({{{"home", {{"timer", {slot}}}}}}, Ontology::parse(home_with_types));
    EXPECT_EQ(calls[0]["arguments"]["length"], seconds);
    faults_of(calls.dump(), 1);
  }
}

TEST_F(ToolCalls, ATimeStaysWordsIfItsStartAloneWouldMisstateIt) {
  const auto argument_for = [](const std::string& words) {
    const Slot slot{"at what", words, {}, {}, resolve(words, ValueType::time, "en", "2027-01-01")};
    return write_tool_calls({{{"home", {{"timer", {slot}}}}}},
                            Ontology::parse(home_with_types))[0]["arguments"]["at-what"];
  };
  EXPECT_EQ(argument_for("at 7 am"), "2027-01-01T07:00:00");
  EXPECT_EQ(argument_for("tomorrow"), "2027-01-02T00:00:00");
  for (const char* words : {"soon", "by six", "every monday", "from 3 to 5 pm", "next week"}) {
    EXPECT_EQ(argument_for(words), words);
  }
}

TEST_F(ToolCalls, ValidateReadsThemAsEachApiWritesThemWhicheverComesFirst) {
  const std::string call = R"({"name": "home__timer", "arguments": {"length": 90}})";
  const std::vector<std::string> rows = {
      "[]",
      call,
      "[" + call + ", " + call + "]",
      Json::parse("[" + call + ", " + call + "]").dump(2),
      Json::parse("[" + call + "]").dump(0),
      "[{\"name\": \"home__timer\",\n  \"arguments\": {\"at-what\": \"] \\\" }\"}}\n ]",
      "```json\n" + Json::parse(call).dump(2) + "\n```",
      R"([{"id": "a", "function": {"name": "home__timer", "arguments": "{\"length\": 90}"}}])",
      R"([{"type": "tool_use", "name": "home__timer", "input": {"at-what": "2027-01-01"}}])",
      R"({"role": "assistant", "content": null, "tool_calls": [)" + call + "]}"};
  for (const std::string& first : rows) {
    EXPECT_THAT(faults_of(first, 1), testing::IsEmpty());
    EXPECT_THAT(faults_of(std::format("{}\r\n{}\r\n[]\r\n", first, call), 3), testing::IsEmpty());
  }
  EXPECT_THAT(faults_of(Json::parse("[[], [" + call + "], []]").dump(1), 3), testing::IsEmpty());
  EXPECT_THAT(faults_of(R"({"input": "a", "code": "b", "error": "c"})"
                        "\n[]\n" +
                            call,
                        2),
              testing::ElementsAre("1  error_record -"));
}

TEST_F(ToolCalls, ValidateNamesEveryFaultWhereItStands) {
  EXPECT_THAT(
      faults_of(R"([{"name": "home__timer", "argum
[{"name": "home__set_heat", "arguments": {"degres": 33, "room": ["lounge", 7]}}]
[{"name": "home__set-heat", "arguments": {"degrees": "20", "room": "kitchen"}}]
[{"name": "home__timer", "arguments": {"length": [1, 2], "at-what": 7}}, {"arguments": {}}]
[{"name": "home__timer", "arguments": "{\"length\": "}, {"name": "home__timer", "arguments": {"length": "long"}}]
{"input": "remind me soon", "tool_calls": [{"name": "home__timer", "arguments": {"at-what": "later"}}]}
[{"name": "home__set-heat", "arguments": {"degrees": null, "room": null}}])",
                1),
      testing::ElementsAre("1  invalid_json -", "2 [0].name unknown_intent home__set-heat",
                           "2 [0].arguments.degres unknown_slot degrees",
                           "2 [0].arguments.degres value_not_allowed -",
                           "2 [0].arguments.room[0] value_not_canonical living room",
                           "2 [0].arguments.room[1] value_not_allowed -",
                           testing::StartsWith("3 [0].arguments.degrees value_not_allowed"),
                           "3 [0].arguments.room value_not_allowed -",
                           "4 [0].arguments.length repeated_slot -",
                           "4 [0].arguments.at-what value_not_allowed -", "4 [1] invalid_record -",
                           "5 [0] invalid_json -", "5 [1].arguments.length value_not_allowed -",
                           "6 tool_calls[0].arguments.at-what value_not_said -"));
}

TEST_F(ToolCalls, NothingThatWasNotReadIsValid) {
  EXPECT_THAT(faults_of(R"([]
[
{"input": "hi", "role": "user", "semantic": []}
{"role": "model", "parts": [{"functionCall": {"name": "bogus", "args": {}}}]}
{"role": "assistant", "content": "[{\"name\": \"bogus\"}]"}
{"role": "assistant", "tool_calls": [], "content": [{"name": "bogus", "input": {}}]}
{"name": "home__timer", "argument": {"length": "long"}}
{"role": "assistant", "input": "hi", "content": [{"name": "home__timer", "input": {"at-what": "soon"}}]}
{"role": "assistant", "content": "I cannot do that."})",
                        2),
              testing::SizeIs(7));
}

TEST_F(ToolCalls, EvalComparesATypedArgumentWithWhatTheGoldWordsComeTo) {
  const std::string row =
      R"({"input": "an hour from seven pm", "semantics": [{"domain": "home", "intents": [)"
      R"({"intent": "timer", "slots": [{"name": "length", "value": "an hour"},)"
      R"( {"name": "at what", "value": "seven pm"}]}]}]})";
  const std::string gold = folder.write("gold.jsonl", row);
  const auto score = [&](const std::string& arguments, std::vector<std::string> flags = {}) {
    const std::string calls = R"([{"name": "home__timer", "arguments": )" + arguments + "}]";
    flags.insert(flags.begin(), {"eval", gold, "--predictions", folder.write("calls", calls),
                                 "--now", "2027-01-01T09:00", "--json"});
    return espalier(flags).records().at(0)["all"]["exact"];
  };
  const std::string right = R"({"length": 3600.0, "at-what": "2027-01-01T19:00"})";
  EXPECT_EQ(score(right), 100);
  EXPECT_EQ(score(right, {"--ontology", ontology}), 100);
  EXPECT_EQ(score(R"({"length": 3600, "at-what": "Seven PM"})"), 100);
  for (const char* refused : {R"({"length": "an hour", "at-what": "seven pm"})",
                              R"({"length": [3600], "at-what": "seven pm"})"}) {
    EXPECT_EQ(score(refused, {"--ontology", ontology}), 0) << refused;
  }
  for (const char* wrong : {R"({"length": 60, "at-what": "2027-01-01T19:00"})",
                            R"({"length": 3600, "at-what": "2027-01-02T19:00"})",
                            R"({"length": 3600, "at-what": null})", R"("{")"}) {
    EXPECT_EQ(score(wrong), 0) << wrong;
  }
}

TEST_F(ToolCalls, ALineInDoubtOrCutShortIsAnErrorAndNeverACall) {
  const std::string lines =
      R"({"input": "text Alex that I am late", "options": {"lists": {"recipient": [)"
      R"({"value": "Alex Boss", "synonyms": ["Alex"]}, {"value": "Alex Wife", "synonyms": ["Alex"]}]}}}
{"input": "open the trunk and play some jazz", "options": {"max_intents": 1}}
{"input": "open the trunk and play some jazz", "options": {"max_intents": 1, "min_confidence": 1}}
{"input": "open the trunk", "options": {"max_intents": 1}}
)";
  const Finished calls = espalier({"parse", "--format", "tools"}, lines);
  EXPECT_EQ(calls.status, 1);
  EXPECT_EQ(calls.records().at(0)["code"], "ambiguous_value");
  EXPECT_EQ(calls.records().at(1)["code"], "truncated_frame");
  EXPECT_EQ(calls.records().at(2), Json::array());
  EXPECT_EQ(calls.records().at(3).at(0)["name"], "car__control_opening");

  const Finished brackets = espalier({"parse", "--format", "brackets"}, lines);
  EXPECT_EQ(brackets.status, 1);
  EXPECT_THAT(brackets.lines(),
              testing::ElementsAre(testing::StartsWith("error: <stdin>:1: slot \"recipient\""),
                                   testing::StartsWith("error: <stdin>:2: a limit"), "{ }",
                                   testing::StartsWith("{ car")));
  EXPECT_EQ(espalier({"parse"}, lines).status, 0);
}

TEST_F(ToolCalls, WhatParseWritesIsValidAndScoresAsItsRecordsDo) {
  for (const auto [model, rows] : {std::pair("assistant", "en"), std::pair("car-zh", "zh")}) {
    const std::string source = source_file(std::format("examples/behaviour/{}.dev.jsonl", rows));
    const auto parse = [&, name = model](const char* format) {
      return folder.write(format, espalier({"parse", source, "--model", name, "--format", format,
                                            "--now", "2027-01-01T09:00+01:00"})
                                      .out);
    };
    const std::string calls = parse("tools");
    EXPECT_EQ(espalier({"validate", calls, "--model", model}).status, 0);
    const Json scores =
        espalier({"eval", parse("jsonl"), "--predictions", calls, "--json"}).records().at(0);
    EXPECT_EQ(scores["all"]["exact"], 100) << model;
    EXPECT_GE(scores["all"]["n"], 60);
  }
}

}  // namespace
}  // namespace espalier::test
