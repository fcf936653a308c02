// What a parse says of how much it has understood.

#include <gmock/gmock.h>
#include <format>

#include "io/file.h"
#include "support/files.h"
#include "support/program.h"

namespace espalier::test {
namespace {

using testing::HasSubstr;

constexpr const char* kiosk = R"onto(
  values snack { "pretzel" "waffle" "bagel" "muffin" }
  values size { "small" "big" }
  domain kiosk {
    intent order {
      item: snack  size: size  count: @number(1..9)
      says "(bring me|I want) a [{size}] {item}" "(bring me|I want) {2..9:count} {item}"
           "sell me a {item}" "one {size} {item}"
    }
    intent track { code: /k\d\d/  says "(track|find) ticket {(k12|k47|k90):code}" }
    intent ring { who: span  when: span condition  says "(ring|phone) {who}" }
  })onto";

Json first_slot(const Json& record) {
  return record.at("semantics").at(0).at("intents").at(0).at("slots").at(0);
}

class Understanding : public testing::TestWithParam<std::string> {
 protected:
  Finished train(std::vector<std::string> flags) const {
    flags.insert(flags.begin(), {"train", "--out", model, "--threads", "1"});
    return espalier(flags);
  }

  Folder folder;
  std::string model = folder / "model";
};

TEST_P(Understanding, AModelFromTemplatesAccountsForEveryWord) {
  const Finished run = train({"--ontology", folder.write("kiosk.onto", kiosk), "--encoder",
                              GetParam(), "--epochs", "60", "--set", "width=48"});
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_THAT(run.err, testing::AllOf(HasSubstr("rows of held-out templates"),
                                      HasSubstr("on its own rows, a question mark changes")));
  for (const char* backend : {"tuned", "tensor"}) {
    const std::vector<Json> records =
        espalier({"parse", "--model", model, "--backend", backend},
                 "bring me a waffle, please?\nbring me a gluten free big waffle\n"
                 "I want 3 bagel\ntrack ticket k55\nphone Ifeoma\nwho are you\n")
            .records();
    ASSERT_EQ(records.size(), 6);
    EXPECT_FALSE(records[0].contains("unexplained"));
    EXPECT_GT(records[0]["confidence"], 0.7);
    EXPECT_GE(first_slot(records[0])["confidence"], records[0]["confidence"]);
    EXPECT_EQ(records[1]["unexplained"],
              Json::parse(R"([{"text": "gluten free", "start": 11, "end": 22}])"));
    EXPECT_LT(records[1]["confidence"], 0.7);
    for (const auto& [row, match] :
         {std::pair(0, "list"), {2, "type"}, {3, "pattern"}, {4, "span"}}) {
      EXPECT_EQ(first_slot(records[row])["match"], match);
    }
    EXPECT_EQ(records[5]["semantics"], Json::array());
    EXPECT_FALSE(records[5].contains("unexplained"));
  }
  EXPECT_THAT(
      espalier({"parse", "--model", model, "--format", "tree"},
               "bring me a gluten free big waffle\n")
          .out,
      testing::AllOf(HasSubstr(R"("gluten free" is unexplained)"), HasSubstr("waffle  (list, 0.")));
  const std::vector<Json> put_off =
      espalier({"parse", "--model", model},
               "bring me a waffle when I get home\nphone Ifeoma when I get home\n")
          .records();
  EXPECT_TRUE(put_off.at(0)["semantics"].empty() || put_off[0]["confidence"] < 0.8) << put_off[0];
  EXPECT_THAT(put_off.at(1).dump(), HasSubstr(R"({"name":"when","value":"when)"));
}

INSTANTIATE_TEST_SUITE_P(Encoders, Understanding, testing::Values("birgat", "slclf", "relanet"),
                         [](const auto& each) { return each.param; });

TEST_F(Understanding, TheLogSaysWhatWasHeldOutOfAFewRows) {
  std::string rows;
  for (const std::string thing : {"hatch", "vent", "flap", "valve", "lid"}) {
    rows += std::format("open: open the [{0}](thing)\nseal: seal the [{0}](thing)\n", thing);
  }
  const auto log_of = [&](const std::string& text) {
    return train({"--train", folder.write("few.rows", text), "--init", "none", "--epochs", "3"})
        .err;
  };
  EXPECT_THAT(log_of(rows), testing::AllOf(HasSubstr("rows 2, templates 0"),
                                           HasSubstr("calibrating on 2 dev rows")));
  EXPECT_THAT(log_of("open: open it\nseal: seal it\n"), HasSubstr("nothing is held out"));
  EXPECT_THAT(espalier({"info", "--model", model}).out, HasSubstr("calibrated, and allows for"));
}

TEST_F(Understanding, AWordThatIsTooRareForTheVocabularyIsNotStored) {
  const std::string rows =
      folder.write("few.rows", "open: open it xq4471\nopen: open it\nseal: seal it\n");
  ASSERT_EQ(train({"--train", rows, "--init", "none", "--epochs", "1"}).status, 0);
  EXPECT_THAT(read_file(model),
              testing::AllOf(HasSubstr("it open"), testing::Not(HasSubstr("xq4471"))));
}

TEST_F(Understanding, EvalCountsTheFramesThatADressingChanges) {
  // These differ in nothing but their marks, so a model must tell them by those.
  std::string rows;
  for (const std::string thing : {"hatch", "vent", "flap"}) {
    rows += std::format("ask: {0} open?\ntell: {0} open\n", thing);
  }
  const std::string file = folder.write("marks.rows", rows);
  ASSERT_EQ(train({"--train", file, "--init", "none", "--set", "width=32"}).status, 0);
  const Json found =
      espalier({"eval", file, "--model", model, "--invariance", "--json"}).records().at(0);
  EXPECT_EQ(found["invariance"]["question_mark"]["n"], 6);
  EXPECT_EQ(found["invariance"]["question_mark"]["changed"], 100);
  EXPECT_EQ(found["invariance"]["please"]["n"], 6);
}

TEST(BundledModel, ActsOnNothingThatIsPutOffOrTakenBack) {
  EXPECT_THAT(espalier({"parse", "--format", "brackets"},
                       "unlock the doors when I park\nturn off the wipers later\n"
                       "open the trunk in ten minutes\n"
                       "open the trunk and turn on the radio, never mind\n")
                  .lines(),
              testing::AllOf(testing::SizeIs(4), testing::Each("{ }")));
}

TEST(BundledModel, HearsARequestThroughANameAndNoCorrectionInAMessage) {
  EXPECT_THAT(
      espalier({"parse", "--format", "brackets"},
               "olly what is the weather forecast for today\nmessage Anne no, thank you\n")
          .lines(),
      testing::ElementsAre(
          "{ weather [ get weather ( date time = for today ) ] }",
          "{ messaging [ send message ( recipient = Anne ) ( content exact = no, thank you ) ] }"));
}

TEST(BundledModel, LetsACorrectionExplainOnlyTheWordsBeforeIt) {
  const std::vector<Json> records =
      espalier({"parse"}, "sorry, open the trunk Denver\nplay jazz, sorry, open the trunk\n")
          .records();
  EXPECT_EQ(records.at(0).at("unexplained").at(0)["text"], "Denver");
  EXPECT_FALSE(records.at(1).contains("unexplained"));
}

TEST(BundledModel, SharesItsConfidenceAmongCandidatesOnlyAfterTheLeastIsApplied) {
  const Json record =
      espalier({"parse", "--min-confidence", "0.6"},
               R"({"input": "text Sam that I am late", "options": {"lists": {"recipient": [)"
               R"({"value": "Sam Oduya", "synonyms": ["Sam"]}, )"
               R"({"value": "Sam Reyes", "synonyms": ["Sam"]}]}}})"
               "\n")
          .records()
          .at(0);
  EXPECT_EQ(first_slot(record)["candidates"].size(), 2);
  for (const Json& confidence : {record["confidence"], first_slot(record)["confidence"]}) {
    EXPECT_THAT(confidence.get<double>(), testing::AllOf(testing::Gt(0.3), testing::Le(0.5)));
  }
}

}  // namespace
}  // namespace espalier::test
