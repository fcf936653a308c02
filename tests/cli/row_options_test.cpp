// The key `options` of a row, in each command that reads rows.
#include <gmock/gmock.h>

#include "support/program.h"

namespace espalier::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* rows_with_options =
    R"({"input": "text Di hello", "options": {"lists": {"recipient": [{"value": "Diana Prince", "synonyms": ["Di"]}]}}}
{"input": "lock the doors", "options": {"only": ["weather"]}}
{"input": "set an alarm for 6 am tomorrow", "options": {"now": "2031-02-03T12:00"}}
)";

std::vector<std::string> fault_codes(const Json& record) {
  std::vector<std::string> codes;
  for (const Json verdict = espalier({"validate", "--json"}, record.dump()).records().at(0);
       const Json& fault : verdict["faults"]) {
    codes.push_back(fault["code"]);
  }
  return codes;
}

TEST(RowOptions, HoldByDefaultInParseValidateAndEval) {
  const Finished run = espalier({"parse"}, rows_with_options);
  const std::vector<Json> records = run.records();
  const Json::json_pointer slot("/semantics/0/intents/0/slots/0");
  EXPECT_EQ(records.at(0).at(slot)["value"], "Diana Prince");
  EXPECT_EQ(records.at(1)["semantics"], Json::array());
  EXPECT_EQ(records.at(2).at(slot)["resolved"]["start"], "2031-02-04T06:00:00");

  EXPECT_EQ(espalier({"parse", "--row-options"}, rows_with_options).out, run.out);
  EXPECT_EQ(espalier({"validate"}, run.out).status, 0);
  EXPECT_EQ(espalier({"validate", "--no-row-options"}, run.out).status, 1);
  EXPECT_EQ(espalier({"eval", "-", "--json"}, run.out).records().at(0)["all"]["exact"], 100);
}

TEST(RowOptions, MayBeATablesColumnInAnyCase) {
  const Finished run = espalier({"parse", "--input-format", "csv"}, R"(Input,Options
text Di hello,"{""lists"": {""recipient"": [{""value"": ""Diana"", ""synonyms"": [""Di""]}]}}"
)");
  EXPECT_EQ(run.records().at(0).at("/semantics/0/intents/0/slots/0/value"_json_pointer), "Diana");
  EXPECT_EQ(espalier({"validate"}, run.out).status, 0);
}

TEST(RowOptions, AFrameThatIgnoresThemIsInvalid) {
  const std::vector<Json> ignored =
      espalier({"parse", "--no-row-options"}, rows_with_options).records();
  EXPECT_THAT(fault_codes(ignored.at(0)), ElementsAre("value_not_canonical"));
  EXPECT_THAT(fault_codes(ignored.at(1)), ElementsAre("intent_not_allowed"));
  EXPECT_THAT(fault_codes(ignored.at(2)), ElementsAre("wrong_resolved"));
}

TEST(RowOptions, AKeyOfTheCallersOwnIsRefusedWithTheFlagThatKeepsIt) {
  for (const std::string own :
       {R"(["a", "b"])", R"({"colour": "red"})", R"("a or b")", R"({"only": ["musik"]})"}) {
    const std::string row = R"({"input": "play jazz", "options": )" + own + "}";
    const Finished refused = espalier({"parse"}, row);
    EXPECT_EQ(refused.status, 1) << own;
    EXPECT_THAT(refused.out, HasSubstr("--no-row-options"));
    EXPECT_THAT(refused.err, HasSubstr("--no-row-options"));

    const Finished kept = espalier({"parse", "--no-row-options"}, row);
    EXPECT_EQ(kept.records().at(0)["options"], Json::parse(own));
    EXPECT_THAT(espalier({"validate"}, kept.out).out, HasSubstr("--no-row-options"));
    EXPECT_EQ(espalier({"validate", "--no-row-options"}, kept.out).status, 0);
  }
}

TEST(RowOptions, ATablesCellHoldsInEveryCommandThatItsRecordGoesOnTo) {
  const Finished run =
      espalier({"parse", "--input-format", "tsv"},
               "input\toptions\ntext Di hello\t"
               R"({"lists": {"recipient": [{"value": "Diana", "synonyms": ["Di"]}]}})");
  EXPECT_THAT(run.out, HasSubstr(R"("value":"Diana")"));
  EXPECT_EQ(espalier({"validate"}, run.out).status, 0);
  EXPECT_EQ(espalier({"eval", "-", "--json"}, run.out).records().at(0)["all"]["exact"], 100);
}

TEST(RowOptions, OneBesideTheInputIsCopiedWithAWarning) {
  const Finished run = espalier({"parse"}, R"({"input": "play jazz", "now": "2031-02-03"})");
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ(run.records().at(0)["now"], "2031-02-03");
  EXPECT_THAT(run.err, HasSubstr(R"("now" is an option only under "options")"));
}

}  // namespace
}  // namespace espalier::test
