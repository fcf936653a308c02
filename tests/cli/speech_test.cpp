// Templates, made speech and kinds, from the command line.

#include <gmock/gmock.h>
#include <set>

#include "support/files.h"
#include "support/program.h"

namespace espalier::test {
namespace {

constexpr const char* templates_alone = R"onto(
  values device { "kettle" "lamp" "fan" "heater" "radio" = "wireless" }
  domain home {
    intent turn_on  { device: device  says "(turn|switch) on [the] {device}" "start the {device}" }
    intent turn_off { device: device  says "(turn|switch) off [the] {device}" "stop the {device}" }
  })onto";

class SpeechCommands : public testing::TestWithParam<std::string> {
 protected:
  std::set<std::string> kinds_previewed(std::vector<std::string> more) const {
    more.insert(more.begin(), {"train", "--ontology", ontology, "--preview", "60"});
    const Finished run = espalier(more);
    EXPECT_EQ(run.lines().size(), 60);
    EXPECT_EQ(espalier({"validate", "--ontology", ontology}, run.out).status, 0);
    std::set<std::string> kinds;
    for (const Json& row : run.records()) {
      kinds.insert(row.at("kind"));
    }
    return kinds;
  }

  Folder folder;
  std::string ontology = folder.write("home.onto", templates_alone);
};

TEST_P(SpeechCommands, AModelFromTemplatesAloneDoesWhatWasMeant) {
  const std::string model = folder / "model";
  ASSERT_EQ(espalier({"train", "--ontology", ontology, "--out", model, "--encoder", GetParam(),
                      "--threads", "1", "--epochs", "60", "--set", "width=48"})
                .status,
            0);
  const std::string said =
      "don't turn on the wireless\nturn off the kettle and the lamp\nstart the fan, no, the "
      "heater\n"
      "stop the fan then start the lamp start the kettle and also switch off the radio\n";
  for (const char* backend : {"tuned", "tensor"}) {
    EXPECT_THAT(
        espalier({"parse", "--model", model, "--format", "brackets", "--backend", backend}, said)
            .lines(),
        testing::ElementsAre(
            "{ }", "{ home [ turn_off ( device = kettle ) ] [ turn_off ( device = lamp ) ] }",
            "{ home [ turn_on ( device = heater ) ] }",
            "{ home [ turn_off ( device = fan ) ] [ turn_on ( device = lamp ) ] "
            "[ turn_on ( device = kettle ) ] [ turn_off ( device = radio ) ] }"));
  }
  // The file with templates still serves as the model's own ontology.
  EXPECT_EQ(espalier({"parse", "--model", model, "--ontology", ontology}, said).out,
            espalier({"parse", "--model", model}, said).out);
}

INSTANTIATE_TEST_SUITE_P(Encoders, SpeechCommands, testing::Values("birgat", "slclf", "relanet"),
                         [](const auto& each) { return each.param; });

TEST_F(SpeechCommands, APreviewShowsEachKindThatIsOn) {
  EXPECT_THAT(kinds_previewed({}),
              testing::IsSupersetOf({"template", "joined", "negation", "shared_verb", "correction",
                                     "cancellation", "reported"}));
  EXPECT_FALSE(kinds_previewed({"--set", "made_negations=0"}).contains("negation"));
  EXPECT_THAT(kinds_previewed({"--set", "made_speech=0", "--compose", "0"}),
              testing::ElementsAre("template"));
}

TEST_F(SpeechCommands, ALanguageWithoutPhrasesGetsNoEnglishAndIsToldSo) {
  const std::string french = folder.write(
      "fr.onto", R"(language "fr" domain d { intent i { says "allume" "allume la lampe" } })");
  const Finished run = espalier({"train", "--ontology", french, "--preview", "999"});
  EXPECT_THAT(run.err, testing::HasSubstr("no phrases for the language fr"));
  EXPECT_THAT(run.out, testing::AllOf(testing::HasSubstr("joined"),
                                      testing::Not(testing::HasSubstr(" and "))));
  const std::string own = folder.write("fr.phrases", R"(rule connective = "et puis")");
  EXPECT_THAT(espalier({"train", "--ontology", french, "--preview", "999", "--phrases", own}).out,
              testing::HasSubstr(" et puis allume"));
}

TEST_F(SpeechCommands, TrainingNeedsRowsOrTemplatesAndNamesATemplateThatBreaksARule) {
  const std::string bare = folder.write("bare.onto", "domain d { intent i }");
  EXPECT_THAT(espalier({"train", "--ontology", bare, "--out", folder / "model"}).err,
              testing::HasSubstr("bare.onto has no templates"));
  const std::string faulty = folder.write(
      "faulty.onto", R"(domain d { intent i { n: @number(1..5) says "go" "set {6..9:n}" } })");
  const Finished run = espalier({"train", "--ontology", faulty, "--preview", "1"});
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(run.err, testing::HasSubstr(R"(template "set {6..9:n}")"));
}

TEST_F(SpeechCommands, EvalScoresByKindAndByConfidence) {
  const std::string on =
      R"("semantics":[{"domain":"home","intents":[{"intent":"on","slots":[]}]}])";
  const std::string none = R"("semantics":[])";
  const auto line = [](const std::string& semantics, const std::string& more) {
    return R"({"input":"x",)" + semantics + ',' + more + "}\n";
  };
  const std::string gold = folder.write(
      "gold.jsonl", line(on, R"("kind":"plain")") + line(none, R"("kind":"negation")") +
                        line(none, R"("kind":"negation")") + line(on, R"("kind":7)"));
  const std::string predicted = folder.write(
      "predicted.jsonl", line(on, R"("confidence":0.95)") + line(on, R"("confidence":0.9)") +
                             line(none, R"("confidence":0.6)") + line(on, R"("confidence":0.1)"));
  const Json scores =
      espalier({"eval", gold, "--predictions", predicted, "--json"}).records().at(0);
  EXPECT_EQ(
      scores["kinds"],
      Json::parse(
          R"({"negation":{"n":2,"right":50,"exact":50},"plain":{"n":1,"right":100,"exact":100}})"));
  EXPECT_EQ(scores["thresholds"][0], Json::parse(R"({"confidence":0.5,"kept":75,"wrong":33.33})"));
  EXPECT_EQ(scores["thresholds"][2], Json::parse(R"({"confidence":0.9,"kept":50,"wrong":50})"));
  EXPECT_THAT(espalier({"eval", gold, "--predictions", predicted}).out,
              testing::ContainsRegex("50.00%  negation(.|\n)*>= 0.9 +50.00% +50.00%"));
}

TEST_F(SpeechCommands, EvalFindsHowManyRowsCanBeKeptWithFewWrong) {
  const std::string right = R"({"input":"x","semantics":[],"confidence":)";
  const std::string wrong =
      R"({"input":"x","semantics":[{"domain":"a","intents":[{"intent":"b","slots":[]}]}],"confidence":)";
  std::string gold;
  std::string predicted;
  const auto add = [&](int count, const std::string& record, const char* confidence) {
    while (count-- > 0) {
      gold += right + "1}\n";
      predicted += record + confidence + "}\n";
    }
  };
  const auto coverage = [&] {
    return espalier({"eval", folder.write("gold.jsonl", gold), "--predictions",
                     folder.write("predicted.jsonl", predicted), "--json"})
        .records()
        .at(0)["coverage"];
  };
  add(10, right, "0.99");
  add(5, right, "0.9");
  add(1, wrong, "0.9");
  add(4, right, "0.57");
  add(5, wrong, "0.2");
  EXPECT_EQ(coverage(), Json::parse(R"([{"wrong": 1, "kept": 40, "confidence": 0.99},
                                        {"wrong": 5, "kept": 80, "confidence": 0.57}])"));
  add(5, wrong, "1");
  EXPECT_EQ(coverage()[1], Json::parse(R"({"wrong": 5, "kept": 0, "confidence": null})"));
}

}  // namespace
}  // namespace espalier::test
