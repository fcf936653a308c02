#include "espalier/c_api.h"

#include <gmock/gmock.h>
#include <thread>

#include "support/program.h"

namespace espalier::test {
namespace {

using testing::HasSubstr;

class CApi : public testing::Test {
 protected:
  void TearDown() override { espalier_close(parser); }

  /// The status, and what the command line would have printed.
  Finished parse(const std::vector<const char*>& texts, const char* options = nullptr) const {
    char* records = nullptr;
    const espalier_status status =
        espalier_parse(parser, texts.data(), texts.size(), options, &records);
    EXPECT_EQ(records == nullptr, status == ESPALIER_ERROR);
    Finished finished{status, records == nullptr ? "" : records,
                      status == ESPALIER_ERROR ? espalier_last_error() : ""};
    espalier_free(records);
    return finished;
  }

  espalier_parser* parser = nullptr;
};

TEST_F(CApi, GivesEachTextItsOwnOptions) {
  ASSERT_EQ(espalier_open(nullptr, nullptr, &parser), ESPALIER_OK);
  const std::vector<const char*> texts(4, "text Bob that I am late");
  const std::vector<const char*> options = {
      R"({"lists": {"recipient": [{"value": "Robert", "synonyms": ["Bob"]}]}})", nullptr,
      R"({"bean": 2})", R"({"only": ["musik"]})"};
  char* lines = nullptr;
  EXPECT_EQ(espalier_parse_each(parser, texts.data(), texts.size(), options.data(), &lines),
            ESPALIER_SOME_FAILED);
  const std::vector<Json> records = Finished{.out = lines}.records();
  espalier_free(lines);
  const Json::json_pointer recipient("/semantics/0/intents/0/slots/0/value");
  EXPECT_EQ(records.at(0).at(recipient), "Robert");
  EXPECT_EQ(records.at(1).at(recipient), "Bob");
  EXPECT_EQ(records.at(2).at("code"), "invalid_options");
  EXPECT_EQ(records.at(3).at("code"), "invalid_options");
}

TEST_F(CApi, GivesTheCommandLinesRecordsAndStatus) {
  ASSERT_EQ(espalier_open(nullptr, R"({"precision": "fp32", "n_best": 2})", &parser), ESPALIER_OK);
  const Finished own = parse({"play some jazz", "", "stop the timer"}, R"({"only": ["music"]})");
  EXPECT_EQ(own.status, ESPALIER_OK);
  EXPECT_EQ(own.out, espalier({"parse", "--precision", "fp32", "--n-best", "2", "--only", "music"},
                              "play some jazz\n\nstop the timer\n")
                         .out);

  const Finished mixed = parse({"play some jazz", "\xFF"});
  EXPECT_EQ(mixed.status, ESPALIER_SOME_FAILED);
  EXPECT_EQ(mixed.records().at(0)["semantics"][0]["domain"], "music");
  EXPECT_EQ(mixed.records().at(1)["code"], "invalid_utf8");
  EXPECT_EQ(mixed.records().at(1)["line"], 2);
  EXPECT_EQ(parse({}).status, ESPALIER_OK);
}

TEST_F(CApi, EveryFailureIsAStatusAndACause) {
  EXPECT_EQ(espalier_open("no/such/model", nullptr, &parser), ESPALIER_ERROR);
  EXPECT_THAT(espalier_last_error(), HasSubstr("no/such/model"));
  EXPECT_EQ(parse({"play jazz"}).err, "parser is NULL");
  EXPECT_EQ(espalier_open(nullptr, nullptr, nullptr), ESPALIER_ERROR);
  EXPECT_EQ(espalier_open(nullptr, R"({"device": "gpu"})", &parser), ESPALIER_ERROR);
  EXPECT_THAT(espalier_last_error(), HasSubstr(R"(device: "gpu" is not one of auto, cpu, cuda)"));

  ASSERT_EQ(espalier_open("assistant", "{}", &parser), ESPALIER_OK);
  EXPECT_EQ(parse({nullptr}).err, "one of the texts is NULL");
  const std::vector<std::pair<const char*, const char*>> causes = {
      {"{", "options: the JSON is cut short"},
      {"[]", "expected an object, not array"},
      {R"({"nbest": 2})", R"(did you mean "n_best")"},
      {R"({"device": "cpu"})", R"("device" is not one of)"},
      {R"({"beam": 2.5})", "beam: expected a small whole number, not 2.5"},
      {R"({"beam": 4294967297})", "not 4294967297"},
      {R"({"beam": 0})", "from 1 to 64"},
      {R"({"only": "music"})", "only: expected a list, not string"},
      {R"({"only": []})", "only: the list is empty"},
      {R"({"min_confidence": "high"})", "expected a number"},
      {R"({"lists": {"recipient": [7]}})", "lists: recipient: expected a string, not 7"},
      {R"({"lists": {"recipient": [{"synonyms": ["bob"]}]}})", R"(has no "value")"}};
  for (const auto& [options, cause] : causes) {
    EXPECT_THAT(parse({"play jazz"}, options).err, HasSubstr(cause));
  }
}

TEST_F(CApi, EachThreadHasItsOwnLastError) {
  espalier_open("first/model", nullptr, &parser);
  std::thread([this] { espalier_open("second/model", nullptr, &parser); }).join();
  EXPECT_THAT(espalier_last_error(), HasSubstr("first/model"));
}

}  // namespace
}  // namespace espalier::test
