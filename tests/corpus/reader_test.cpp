#include "corpus/reader.h"

#include "grammar/brackets.h"
#include "records/record_json.h"
#include "support/errors.h"
#include "support/files.h"

namespace espalier::test {
namespace {

using testing::HasSubstr;

Corpus read(const std::string& bytes) {
  const Folder folder;
  return read_corpus({folder.write("data", bytes)});
}

TEST(Records, SurviveReadingAndWriting) {
  const std::string line =
      R"({"input":"turn on","semantics":[{"domain":"car","intents":[{"intent":"switch","slots":[)"
      R"({"name":"act","value":"on","raw":"turn on","start":0,"end":7},{"name":"zone","value":"all"}],"missing":["target"]}]}]})";
  EXPECT_EQ(print_json(write_record(read(line).records.at(0))), line);
}

TEST(Records, OffsetsMayHaveAPoint) {
  EXPECT_EQ(read_slot(Json::parse(R"({"name": "s", "value": 7, "start": 2.0, "end": 3.0})")),
            (Slot{"s", "7", {}, Offsets{2, 3}}));
}

TEST(Records, EachBadRowIsReportedWithItsLineAndTheRestAreKept) {
  const std::string good = R"({"input": "a", "semantics": []})";
  const std::string slot =
      R"({"input": "a", "semantics": [{"domain": "d", "intents": [{"intent": "i", "slots": [)";
  nlohmann::json many_keys;
  for (int key = 0; key < 5000; ++key) {
    many_keys[std::to_string(key)] = key;
  }
  const std::vector<std::pair<std::string, std::string>> bad = {
      {R"({"input": "a", "sem)", "cut short"},
      {R"({"text": "a", "semantics": []})", R"("input" is missing)"},
      {R"({"input": "a", "semantics": {}})", R"("semantics" must be a JSON array)"},
      {slot + R"({"name": "s", "value": "a", "start": 0}]}]}]})", R"("start" and "end")"},
      {slot + R"({"name": "", "value": "a"}]}]}]})", "the name of a slot is empty"},
      {R"({"input": "a", "semantics": [{"domain": "d", "intents": [{"intent": "i", "slot": []}]}]})",
       R"("slots" is missing)"},
      {many_keys.dump(), "more keys than the limit"},
      {"[1]", "expected a JSON object"},
      {std::string(100, '['), "deeper than the limit"},
      {"{\"input\": \"\xFF\"}", "not UTF-8"},
  };
  for (const auto& [line, cause] : bad) {
    const Corpus corpus =
        read(std::string(good).append("\n\n").append(line).append("\n").append(good));
    EXPECT_EQ(corpus.records.size(), 2);
    ASSERT_EQ(corpus.problems.size(), 1) << line;
    EXPECT_THAT(corpus.problems[0].place, testing::EndsWith("data:3"));
    EXPECT_THAT(corpus.problems[0].message, HasSubstr(cause));
  }
}

TEST(Records, AFileWithNoUsableRowIsRefused) {
  EXPECT_THAT([] { read("\n"); }, refuses<Error>("has no rows"));
  const std::string deep = R"({"input": )" + std::string(200'000, '[') + std::string(200'000, ']') +
                           R"(, "b": 1, "c": 2})";
  EXPECT_THAT([&] { read(deep); }, refuses<Error>("deeper than the limit"));
  EXPECT_THAT([] { read(R"({"input": "a"})"); }, refuses<Error>("data:1", "no row of"));
}

TEST(TopV2, NestedIntentsStayInTheirSlotsAndValuesKeepTheUtterancesSpacing) {
  const Corpus corpus = read(
      "\uFEFFdomain\tutterance\tsemantic_parse\r\n"
      "navigation\tgo to Zoé's  \"gig\"?\t[IN:GET_DIRECTIONS go to [SL:DESTINATION [IN:GET_EVENT "
      "[SL:ORGANIZER_EVENT Zoé ] 's \" gig \" ] ] ? ]\r\n");
  const Slot destination{
      .name = "destination",
      .value = "Zoé's  \"gig\"",
      .offsets = Offsets{6, 18},
      .child = Intent{"get event", {{"organizer event", "Zoé", {}, Offsets{6, 9}}}}};
  const Frame expected{{{"navigation", {{"get directions", {destination}}}}}};
  EXPECT_EQ(corpus.records.at(0).frame, expected);
  EXPECT_TRUE(corpus.problems.empty());
}

TEST(TopV2, AnEmptySlotIsAWarningAndAMalformedRowAnError) {
  const Corpus corpus = read(
      "Domain \tUtterance\tSemantic_Parse\t\n"
      " alarm \twake me\t[IN:CREATE_ALARM wake me ]\t\n"
      "alarm\twake me\t[IN:CREATE_ALARM wake [SL:DATE_TIME ] me ]\n"
      "alarm\twake me\t[IN:CREATE_ALARM wake you ]\n"
      "alarm\twake me\t[IN:CREATE_ALARM wake me\n");
  ASSERT_EQ(corpus.records.size(), 1);
  EXPECT_EQ(corpus.records[0].frame.domains[0].name, "alarm");
  ASSERT_EQ(corpus.problems.size(), 3);
  EXPECT_EQ(corpus.problems[0].severity, Problem::Severity::warning);
  EXPECT_THAT(corpus.problems[1].message, HasSubstr("\"you\" is not in the utterance"));
  EXPECT_EQ(corpus.problems[2].severity, Problem::Severity::error);
}

TEST(MacSlu, TheIntentIsASlotAndEitherEmptyFormIsOutOfScope) {
  const Corpus corpus = read(
      R"({"query": "开窗到3", "semantics": {"意图1": {"车": [{"name": "对象", "value": "窗"}, {"name": "intent", "value": "控制"}]},)"
      R"( "意图2": {"车": [{"name": "值", "value": 3}]}}})"
      "\n"
      R"({"query": "你好", "semantics": {}})"
      "\n"
      R"({"query": "嗯", "semantics": {"意图1": {}}})");
  ASSERT_EQ(corpus.records.size(), 3);
  EXPECT_EQ(print_brackets(corpus.records[0].frame),
            "{ 车 [ 控制 ( 对象 = 窗 ) ] [ none ( 值 = 3 ) ] }");
  EXPECT_TRUE(corpus.records[1].frame.empty());
  EXPECT_TRUE(corpus.records[2].frame.empty());
}

}  // namespace
}  // namespace espalier::test
