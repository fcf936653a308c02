// The rows that training makes out of plain ones.

#include <set>

#include "corpus/induce.h"
#include "grammar/brackets.h"
#include "io/unicode.h"
#include "support/errors.h"
#include "support/files.h"
#include "support/small_corpus.h"
#include "training/boundary_rows.h"
#include "training/config.h"
#include "training/training_data.h"

namespace espalier::test {
namespace {

using testing::Contains;
using testing::Each;
using testing::HasSubstr;
using testing::Key;
using testing::Not;
using testing::Pair;

class SyntheticSpeech : public testing::Test {
 protected:
  SyntheticSpeech() {
    for (const std::string thing : {"kettle", "lamp", "fan"}) {
      add("turn off the " + thing, "{ home [ off ( thing = " + thing + " ) ] }");
      add("Please start the " + thing + '.', "{ home [ on ( thing = " + thing + " ) ] }");
    }
  }

  void add(const std::string& input, const std::string& frame) {
    rows.push_back({input, parse_brackets(frame)});
  }

  /// Each text that is made with only `option` on, and its frame. `phrases` replace the built-in
  /// rules of their names.
  std::map<std::string, std::string> made(const std::string& option, const std::string& phrases,
                                          const std::string& language = "en") {
    TrainingConfig config;
    for (auto& [kind, share] : config.augment.speech_shares) {
      share = 0;
    }
    config.apply({{{option, "1"}}});
    const std::vector<std::filesystem::path> files = {folder.write("own.phrases", phrases)};
    const Ontology ontology = induce(rows);
    std::vector<Problem> problems;
    SpeechGenerator generator(locate_all(rows, ontology, problems), ontology,
                              Phrases(language, files));
    const std::vector<Record> all = generator.make(config.augment, 3000, random);
    EXPECT_EQ(locate_all(all, ontology, problems).size(), all.size());
    EXPECT_TRUE(problems.empty()) << problems[0].message;
    std::map<std::string, std::string> frames;
    for (const Record& row : all) {
      frames[row.input] = print_brackets(row.frame);
    }
    return frames;
  }

  std::vector<Record> rows;
  Folder folder;
  std::mt19937_64 random{1};  // NOLINT(bugprone-random-generator-seed)
};

TEST_F(SyntheticSpeech, SharesAVerbBetweenObjects) {
  EXPECT_THAT(
      made("made_shared_verbs", R"(rule shared_verb = "{start} {first} and {second} {end}")"),
      Contains(Pair("turn off the kettle and the lamp",
                    "{ home [ off ( thing = kettle ) ] [ off ( thing = lamp ) ] }")));
}

TEST_F(SyntheticSpeech, GivesASlotThatCanBeRepeatedBothValues) {
  add("mix red blue paint", "{ art [ mix ( color = red ) ( color = blue ) ] }");
  add("mix the green paint", "{ art [ mix ( color = green ) ] }");
  add("mix the pink paint", "{ art [ mix ( color = pink ) ] }");
  EXPECT_THAT(made("made_shared_verbs", ""),
              Contains(Pair("mix the green and pink paint",
                            "{ art [ mix ( color = green ) ( color = pink ) ] }")));
}

TEST_F(SyntheticSpeech, SharesAnObjectBetweenVerbs) {
  EXPECT_THAT(made("made_shared_objects",
                   R"(rule shared_object = "{start} {object} {end} and {before} it {after}")"),
              Contains(Pair("turn off the fan and start it",
                            "{ home [ off ( thing = fan ) ] [ on ( thing = fan ) ] }")));
}

TEST_F(SyntheticSpeech, KeepsOnlyWhatWasMeantOfACorrectionOrAContrast) {
  EXPECT_THAT(
      made("made_corrections", R"(rule value_correction = "{start} {first} {end}, no, {second}"
                                          rule request_correction = "{request}, no, {other}")"),
      testing::IsSupersetOf(
          {Pair("start the fan, no, the lamp", "{ home [ on ( thing = lamp ) ] }"),
           Pair("start the fan, no, turn off the fan", "{ home [ off ( thing = fan ) ] }")}));
  EXPECT_THAT(made("made_contrasts", R"(rule contrast = "{start} {first} {end} but not {second}")"),
              Contains(Pair("start the fan but not the lamp", "{ home [ on ( thing = fan ) ] }")));
}

TEST_F(SyntheticSpeech, ThatUndoesACommandMeansNoActionInEveryBuiltInLanguage) {
  add("turn off all the lamps", "{ home [ off ( thing = lamps ) ] }");
  for (const char* language : {"en", "de", "zh"}) {
    for (const char* option : {"made_negations", "made_cancellations", "made_reports",
                               "made_questions", "made_exceptions"}) {
      const auto frames = made(option, "", language);
      EXPECT_GT(frames.size(), 10) << language << ' ' << option;
      EXPECT_THAT(frames, Each(Pair(testing::_, "{ }"))) << language << ' ' << option;
    }
  }
}

TEST_F(SyntheticSpeech, KeepsTheMeaningThroughFillersAndAsides) {
  rows.resize(1);
  for (const char* option : {"made_disfluencies", "made_asides"}) {
    const auto frames = made(option, "");
    EXPECT_GT(frames.size(), 100);
    EXPECT_THAT(frames, Each(Pair(testing::_, "{ home [ off ( thing = kettle ) ] }")));
  }
}

TEST_F(SyntheticSpeech, NegatesOnlyCommandsAndNeverAgainstARealRow) {
  add("is the lamp on", "{ home [ ask ( thing = lamp ) ] }");
  add("let me sleep", "{ home [ night ] }");
  add("let me forget the time", "{ home [ hide ] }");
  add("don't let me forget the milk", "{ home [ remind ( task = milk ) ] }");
  const auto frames = made("made_negations", R"(rule negation = "don't {request}")");
  EXPECT_THAT(frames, Contains(Key("don't start the lamp")));
  EXPECT_THAT(frames, Each(Key(Not(testing::AnyOf(HasSubstr("let me"), HasSubstr("is the"))))));
  EXPECT_THAT(made("made_questions", ""), testing::IsEmpty());
}

TEST_F(SyntheticSpeech, YieldsToRealRowsThatHaveItsClosingPhraseOrAreOutOfScope) {
  add("skip it", "{ home [ next ] }");
  add("start the fan at last", "{ }");
  add("turn off all the lamps", "{ home [ off ( thing = lamps ) ] }");
  add("turn off every fan but mine", "{ home [ off ( thing = fan ) ( except = mine ) ] }");
  EXPECT_THAT(made("made_cancellations", R"(rule cancellation = "{request}, skip it")"),
              testing::IsEmpty());
  EXPECT_THAT(made("made_exceptions", R"(rule exception_to_all = "{request} but the {value}")"),
              Each(Key(Not(HasSubstr("but the")))));
  EXPECT_THAT(made("made_asides", R"(rule aside = "{request} at last")"),
              testing::AllOf(Contains(Key("start the lamp at last")),
                             Not(Contains(Key("start the fan at last")))));
}

TEST_F(SyntheticSpeech, HasNoSpacesInChinese) {
  rows.clear();
  add("请打开车窗", "{ car [ open ( thing = 车窗 ) ] }");
  add("打开天窗。", "{ car [ open ( thing = 天窗 ) ] }");
  EXPECT_EQ(language_of({}, rows), "zh");
  EXPECT_EQ(language_of(Ontology::parse(R"(domain d { intent i { says "打开灯" } })"), {}), "zh");
  EXPECT_THAT(made("made_negations", "", "zh"), Contains(Key("不要打开车窗")));
  EXPECT_THAT(made("made_shared_verbs", "", "zh-CN"),
              Each(Key(Not(testing::AnyOf(HasSubstr(" "), HasSubstr("和开"))))));
}

TEST_F(SyntheticSpeech, TakesPhrasesThatAddToTheBuiltInOnesAndRefusesFaultyOnes) {
  const auto frames = made("made_negations", R"(rule negation += "avast, {request} not")");
  EXPECT_THAT(frames, testing::AllOf(Contains(Key("avast, start the fan not")),
                                     Contains(Key(HasSubstr("don't")))));
  EXPECT_THAT([&] { made("made_negations", "\nrule negation = \"no {reqest}\""); },
              refuses<OntologyError>("own.phrases:2:", R"(did you mean "request"?)"));
  EXPECT_THAT([&] { made("made_negations", R"(rule do_nott = "no")"); },
              refuses<OntologyError>(R"(did you mean "do_not"?)"));
  EXPECT_THAT([&] { made("made_negations", R"(rule article = "{unknown}")"); },
              refuses<Error>("rule \"article\""));
}

TEST(Compose, JoinsRowsInScopeIntoValidOnesAndKnowsWhereTheyPart) {
  std::vector<Record> rows = small_corpus();
  rows.push_back({"Open the café?", parse_brackets("{ home [ open ( thing = café ) ] }")});
  rows.push_back({"play Help!", parse_brackets("{ music [ play ( genre = Help! ) ] }")});
  rows.push_back({"打开USB", parse_brackets("{ home [ open ( thing = USB ) ] }")});
  rows.push_back({"ESP关掉", parse_brackets("{ home [ shut ( thing = ESP ) ] }")});
  const Ontology ontology = induce(rows);
  std::vector<Problem> problems;
  rows = locate_all(rows, ontology, problems);
  std::vector<const Record*> parts;
  std::set<std::string_view> texts = {"Open the café"};
  for (const Record& row : rows) {
    parts.push_back(&row);
    texts.insert(row.input);
  }
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed)
  for (const char* language : {"en", "zh", "fr"}) {
    const Phrases phrases(language);
    const Composer composer(parts, phrases);
    std::vector<Record> joined;
    std::set<std::size_t> sizes;
    while (joined.size() < 2000) {
      const auto [row, places] = composer.join(Composer::Style::any, random);
      for (const Offsets place : places) {
        ASSERT_TRUE(texts.contains(slice(row.input, place).value_or(""))) << row.input;
      }
      ASSERT_THAT(row.input, Not(HasSubstr("who built")));
      sizes.insert(places.size());
      joined.push_back(row);
    }
    EXPECT_THAT(sizes, testing::ElementsAre(2, 3, 4, 5, 6, 7));
    EXPECT_EQ(locate_all(joined, ontology, problems).size(), joined.size());
    EXPECT_TRUE(problems.empty()) << problems[0].message;
  }
}

TEST(BoundaryRows, TagEachRequestsFirstTokenAndTheWordsBetween) {
  using enum BoundaryTag;
  EXPECT_THAT(
      boundary_tags(Utterance("open it, and stop."), std::array{Offsets{0, 7}, Offsets{13, 17}}),
      testing::ElementsAre(begin, inside, connective, connective, begin, inside));
}

TEST(BoundaryRows, CountSeveralIntentsAsOneRequestOnlyIfTheirSpansOverlap) {
  const auto row = [](Offsets first, Offsets second) {
    return Record{"", {{{"d", {{"a", {{"s", "", {}, first}}}, {"b", {{"s", "", {}, second}}}}}}}};
  };
  EXPECT_TRUE(is_one_request(row({0, 9}, {4, 6})));
  EXPECT_FALSE(is_one_request(row({0, 4}, {4, 6})));
}

}  // namespace
}  // namespace espalier::test
