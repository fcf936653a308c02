// Resolved values, and rows with options of their own, through the program.

#include <gmock/gmock.h>

#include "support/files.h"
#include "support/program.h"

namespace espalier::test {
namespace {

using testing::HasSubstr;

constexpr const char* a_sunday = "2026-12-27T09:00:00";

/// Of a record's first intent.
Json slot_called(const std::string& name, const Json& record) {
  for (const Json& slot : record.at("semantics").at(0)["intents"][0]["slots"]) {
    if (slot["name"] == name) {
      return slot;
    }
  }
  return Json::object();
}

TEST(Resolve, AnswersEachLineWithoutAModel) {
  const Finished run = espalier({"resolve", "--type", "time", "--now", a_sunday},
                                "half past seven tomorrow morning\r\n\nsoon\ncaf\xE9\n");
  ASSERT_EQ(run.lines().size(), 4);
  EXPECT_EQ(run.lines()[0],
            R"({"input":"half past seven tomorrow morning","resolved":{"type":"time",)"
            R"("start":"2026-12-28T07:30:00","end":"2026-12-28T07:31:00","grain":"minute",)"
            R"("now":"2026-12-27T09:00:00"}})");
  EXPECT_EQ(run.lines()[2], R"({"input":"soon","resolved":null})");
  EXPECT_EQ(run.records()[3]["code"], "invalid_utf8");
  EXPECT_EQ(run.status, 1);
  EXPECT_EQ(espalier({"resolve", "--type", "duration", "--language", "zh", "--text", "半小时"}).out,
            "{\"input\":\"半小时\",\"resolved\":{\"type\":\"duration\",\"seconds\":1800}}\n");
}

TEST(Resolve, RefusesWhatItCannotDo) {
  for (const auto& [flag, value, cause] : std::vector<std::array<std::string, 3>>{
           {"--language", "de", "only in English and Chinese"}, {"--now", "noon", "ISO 8601"}}) {
    const Finished run = espalier({"resolve", "--type", "time", flag, value});
    EXPECT_EQ(run.status, 2);
    EXPECT_THAT(run.err, HasSubstr(cause));
  }
}

TEST(BundledValues, AreResolvedAndValid) {
  const Finished run =
      espalier({"parse", "--now", a_sunday},
               "set the volume to twenty five\nset the temperature to 20 and a half degrees\n"
               "set a timer for an hour and a half\nwake me at six forty five tomorrow morning\n");
  const std::vector<Json> records = run.records();
  ASSERT_EQ(records.size(), 4);
  EXPECT_EQ(slot_called("level", records[0])["resolved"].dump(), R"({"type":"number","value":25})");
  EXPECT_EQ(slot_called("degrees", records[1])["value"], "20 and a half");
  EXPECT_EQ(slot_called("degrees", records[1])["resolved"]["value"], 20.5);
  EXPECT_EQ(slot_called("date time", records[2])["resolved"]["seconds"], 5400);
  EXPECT_EQ(slot_called("date time", records[3])["resolved"]["start"], "2026-12-28T06:45:00");
  EXPECT_EQ(espalier({"validate"}, run.out).status, 0);

  std::string forged = run.out;
  forged.replace(forged.find("5400"), 4, "\"90\"");
  forged.replace(forged.find(":25}"), 4, ":5}");
  EXPECT_THAT(espalier({"validate", "--json"}, forged).out,
              AllOf(HasSubstr("wrong_resolved"), HasSubstr(R"(\"seconds\" must be a number)")));
  EXPECT_THAT(espalier({"parse", "--format", "tree", "--text", "set the volume to thirty"}).out,
              HasSubstr("level = thirty  → 30"));
}

TEST(BundledValues, AreScoredOnlyWhereTheGoldHasThem) {
  const std::string gold =
      espalier({"parse", "--now", "2020-02-28T09:00", "--text", "will it rain tomorrow"}).out;
  const auto scores = [](const std::string& rows) {
    return espalier({"eval", "-", "--json"}, rows).records().at(0);
  };
  EXPECT_EQ(scores(gold)["resolved"].dump(), R"({"n":1,"right":100.0,"exact":100.0})");
  std::string wrong = gold;
  wrong.replace(wrong.find("2020-02-29"), 10, "2020-02-27");
  EXPECT_EQ(scores(wrong)["all"]["exact"], 0);
  wrong.replace(wrong.find("resolved"), 8, "whatever");
  EXPECT_EQ(scores(wrong)["all"]["exact"], 100);
}

TEST(LabelledData, MayHaveTheNewKeysForPurposesOfItsOwn) {
  const std::string row =
      R"({"input": "at 7", "options": {"now": 1700000000}, "semantics": [{"domain": "d", "intents": [)"
      R"({"intent": "i", "slots": [{"name": "s", "value": "7", "resolved": "07:00", "candidates": [{}]}]}]}]})";
  const Finished run = espalier({"convert", "-"}, row);
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_EQ(slot_called("s", run.records().at(0)).dump(), R"({"name":"s","value":"7"})");
}

TEST(RowOptions, AreUsedUnlessTheirFlagSaysNo) {
  const std::string rows =
      R"({"input": "text alex that I am late", "options": {"lists": {"recipient": [" ", "Mom", "mom",)"
      R"( {"value": "Alex Wu", "synonyms": ["alex", ""]}, {"value": "Alex Li", "synonyms": ["Alex"]}]}}})"
      "\n"
      R"({"input": "text alex that I am late", "options": {"lists": {"recipent": []}}})"
      "\n"
      R"({"input": "text alex that I am late", "options": {"n_best": 2}})"
      "\n"
      R"({"input": "text alex that I am late", "options": ["a", "b"]})"
      "\n";
  const Finished plain = espalier({"parse", "--no-row-options"}, rows);
  EXPECT_EQ(plain.status, 0);
  EXPECT_EQ(slot_called("recipient", plain.records().at(0))["value"], "alex");

  const Finished run = espalier({"parse"}, rows);
  const std::vector<Json> records = run.records();
  ASSERT_EQ(records.size(), 4);
  EXPECT_EQ(slot_called("recipient", records[0])["candidates"].dump(), R"(["Alex Wu","Alex Li"])");
  EXPECT_THAT(records[1]["error"], HasSubstr("did you mean \"recipient\""));
  EXPECT_EQ(records[2]["alternatives"].size(), 1);
  EXPECT_EQ(records[3]["code"], "invalid_options");
  EXPECT_EQ(espalier({"validate"}, run.lines()[0]).status, 0);
  EXPECT_EQ(espalier({"validate", "--no-row-options"}, run.lines()[0]).status, 1);
}

TEST(RowOptions, LetOneFileTrainAndScoreManyHouseholds) {
  const Folder folder;
  const auto rows_for = [](const std::vector<std::string>& rooms) {
    std::string rows;
    for (const std::string& room : rooms) {
      const Json entry = {{"value", "id-" + room}, {"synonyms", {room}}};
      const Json slot = {{"name", "room"}, {"value", "id-" + room}, {"raw", room}};
      const Json intent = {{"intent", "light"}, {"slots", {slot}}};
      const Json domain = {{"domain", "home"}, {"intents", {intent}}};
      const Json lists = {{"room", {entry}}};
      rows += Json{{"input", "light the " + room},
                   {"semantics", {domain}},
                   {"options", {{"lists", lists}}}}
                  .dump() +
              '\n';
    }
    return rows;
  };
  const Finished training = espalier(
      {"train", "--train", folder.write("train", rows_for({"den", "attic", "back hall", "porch"})),
       "--ontology",
       folder.write("onto", "values room { } domain home { intent light { room: room } }"), "--out",
       folder / "model", "--epochs", "40", "--set", "width=16", "layers=1"});
  EXPECT_EQ(training.status, 0) << training.err;
  const Json scores = espalier({"eval", folder.write("test", rows_for({"shed", "tool room"})),
                                "--model", folder / "model", "--json"})
                          .records()
                          .at(0);
  EXPECT_EQ(scores["all"]["exact"], 100);
  EXPECT_THAT(espalier({"ontology", "induce", folder / "train"}).out,
              testing::Not(HasSubstr("attic")));
}

TEST(Inexpressible, CountsASpanThatTheModelsTokeniserCuts) {
  const std::string row =
      R"({"input": "lamp カレーをください", "semantics": [{"domain": "general", "intents": [{"intent": "order",)"
      R"( "slots": [{"name": "food", "value": "カレー", "start": 5, "end": 8}]}]}]})";
  const Folder folder;
  const std::string gold = folder.write("gold", row);
  const auto inexpressible = [&] {
    EXPECT_EQ(
        espalier({"train", "--train", gold, "--out", folder / "model", "--epochs", "1"}).status, 0);
    return espalier({"eval", gold, "--model", folder / "model", "--json"})
        .records()
        .at(0)["inexpressible"]
        .dump();
  };
  EXPECT_EQ(inexpressible(), "{}");
  std::string in_a_word = row;
  in_a_word.replace(in_a_word.find(R"("カレー")"), std::string::npos,
                    R"("lam", "start": 0, "end": 3}]}]}]})");
  folder.write("gold", in_a_word);
  EXPECT_EQ(inexpressible(), R"({"span_cuts_token":1})");
}

}  // namespace
}  // namespace espalier::test
