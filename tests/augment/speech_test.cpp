// The rows that training makes out of plain ones.

#include <format>
#include <set>

#include "augment/sample.h"
#include "corpus/induce.h"
#include "grammar/brackets.h"
#include "io/strings.h"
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
    const std::vector<Record> located = checked(rows);
    RealRows real(located, ontology(), Phrases(language, files));
    std::vector<Record> all = SpeechGenerator(real).make(config.augment, 3000, random);
    if (option == "made_disfluencies" || option == "made_asides") {
      Dresser dresser(located, real);
      while (all.size() < 3000) {
        all.push_back(dresser.dress(pick(located, random), config.augment, random));
      }
    }
    std::map<std::string, std::string> frames;
    for (const Record& row : checked(all)) {
      frames[row.input] = print_brackets(row.frame);
    }
    return frames;
  }

  Ontology ontology() const { return written.empty() ? induce(rows) : Ontology::parse(written); }

  /// `some`, located. All must be valid.
  std::vector<Record> checked(const std::vector<Record>& some) const {
    std::vector<Problem> problems;
    std::vector<Record> located = locate_all(some, ontology(), problems);
    EXPECT_EQ(located.size(), some.size());
    EXPECT_TRUE(problems.empty()) << problems[0].message;
    return located;
  }

  /// Without it, the ontology is induced.
  std::string written;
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
                               "made_questions", "made_exceptions", "made_small_talk"}) {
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
              Contains(Pair("turn off all the lamps but the mine",
                            "{ home [ off ( thing = lamps ) ( except = mine ) ] }")));
  EXPECT_THAT(made("made_asides", R"(rule aside = "{request} at last")"),
              testing::AllOf(Contains(Key("turn off the lamp at last")),
                             Not(Contains(Pair("start the fan at last", Not("{ }"))))));
}

constexpr const char* plain_conditions = R"phrases(
  rule condition = "{request} {(when I park):condition}", "{request} {(in an hour):delay}"
  rule now_and_later = "{other} now and {request} {(when I park):condition}")phrases";

TEST_F(SyntheticSpeech, LeavesOutACommandWhoseConditionNoSlotTakesAndKeepsTheOthers) {
  EXPECT_THAT(made("made_conditions", plain_conditions),
              testing::IsSupersetOf({Pair("start the fan when I park", "{ }"),
                                     Pair("start the fan in an hour", "{ }"),
                                     Pair("turn off the lamp now and start the fan when I park",
                                          "{ home [ off ( thing = lamp ) ] }")}));
}

TEST_F(SyntheticSpeech, PutsAConditionInAMarkedSlotThatTakesIt) {
  written = R"(domain home { intent on { thing: span  when: span condition }
                             intent off { thing: span  delay: @time condition } })";
  EXPECT_THAT(
      made("made_conditions", plain_conditions),
      testing::IsSupersetOf({Pair("start the fan when I park",
                                  "{ home [ on ( thing = fan ) ( when = when I park ) ] }"),
                             Pair("turn off the fan in an hour",
                                  "{ home [ off ( thing = fan ) ( delay = in an hour ) ] }"),
                             Pair("turn off the fan when I park", "{ }")}));
}

TEST_F(SyntheticSpeech, DoesNotLeaveOutACommandWhoseConditionIsInItsSlotsList) {
  written = R"(values delay { "1h" = "in an hour" }
               domain home { intent on { thing: span  when: delay condition } intent off { thing: span } })";
  EXPECT_THAT(made("made_conditions", plain_conditions),
              testing::AllOf(Contains(Pair("start the fan when I park", "{ }")),
                             Not(Contains(Key("start the fan in an hour")))));
}

TEST_F(SyntheticSpeech, DoesNotPutOffAnIntentWhoseRowsGiveItsTimeASlot) {
  add("wake me in ten minutes", "{ clock [ alarm ( time = in ten minutes ) ] }");
  add("wake me", "{ clock [ alarm ] }");
  const auto frames = made("made_conditions", plain_conditions);
  EXPECT_THAT(frames, Contains(Key("start the fan in an hour")));
  EXPECT_THAT(frames, Not(Contains(Key("wake me in an hour"))));
}

class SyntheticOrders : public SyntheticSpeech {
 protected:
  SyntheticOrders() {
    rows.clear();
    written = R"(domain bar { intent order { count: @number  size: span  item: span
                                             with: span repeated  without: span repeated } })";
    for (const std::string item : {"soup", "wrap", "salad"}) {
      const auto order = [&](const std::string& before, const std::string& after,
                             const std::string& slots) {
        add(std::format("bring {} {}{}", before, item, after),
            std::format("{{ bar [ order {} ( item = {} ) ] }}", slots, item));
      };
      order("a", "", "");
      order("a big", "", "( size = big )");
      order("three", "", "( count = three )");
      for (const std::string extra : {"leek", "feta"}) {
        order("a", " with " + extra, "( with = " + extra + " )");
        order("a", " without " + extra, "( without = " + extra + " )");
      }
    }
  }
};

TEST_F(SyntheticOrders, ShareNeitherASizeNorACount) {
  for (const char* option : {"made_shared_verbs", "made_shared_objects"}) {
    for (const auto& [text, frame] : made(option, "")) {
      for (const std::string word : {"big", "three"}) {
        const auto count = [&](const std::string& in) {
          return std::ranges::count(split(in, ' '), word);
        };
        EXPECT_EQ(count(frame), count(text)) << text << ' ' << frame;
      }
    }
  }
  EXPECT_THAT(made("made_shared_verbs", ""),
              Contains(Pair("bring a soup and a wrap",
                            "{ bar [ order ( item = soup ) ] [ order ( item = wrap ) ] }")));
}

TEST_F(SyntheticOrders, FillTheSlotThatSaysWithoutFromAContrast) {
  EXPECT_THAT(
      made("made_contrasts", R"(rule exclusion = "{request} but not {value}")"),
      Contains(Pair("bring a soup with leek but not feta",
                    "{ bar [ order ( with = leek ) ( item = soup ) ( without = feta ) ] }")));
}

TEST_F(SyntheticSpeech, TakesNothingInAMessageForACorrection) {
  for (const std::string said : {"I am late", "we are home", "you were right"}) {
    add("text Jo " + said, "{ chat [ send ( to = Jo ) ( message = " + said + " ) ] }");
  }
  EXPECT_THAT(made("made_quotations", R"(rule dictation = "no, {word}")"),
              Contains(Pair("text Jo no, start the fan",
                            "{ chat [ send ( to = Jo ) ( message = no, start the fan ) ] }")));
  for (const char* option : {"made_corrections", "made_cancellations"}) {
    EXPECT_THAT(made(option, ""), Each(Key(Not(testing::StartsWith("text Jo")))));
  }
}

TEST_F(SyntheticSpeech, HasSmallTalkOnlyOfTopicsThatNoIntentIsAbout) {
  EXPECT_THAT(made("made_small_talk", ""),
              testing::IsSupersetOf({Pair("hello", "{ }"), Pair("who are you", "{ }")}));
  add("hello there", "{ chat [ greet ] }");
  const auto frames = made("made_small_talk", "");
  EXPECT_THAT(frames, Contains(Key("who are you")));
  EXPECT_THAT(frames, Each(Key(Not(testing::AnyOf("hello", "hi", "good morning")))));
}

TEST_F(SyntheticSpeech, IsDressedSoThatNoMarkNameOrCourtesyPredictsTheEmptyFrame) {
  rows.resize(1);
  for (const char* text : {"zork make tea?", "zork sing?", "zork go away?", "dance zork?"}) {
    add(text, "{ }");
  }
  const std::vector<Record> located = checked(rows);
  RealRows real(located, ontology(), Phrases());
  Dresser dresser(located, real);
  const auto share_with = [&](const Record& row, std::string_view words) {
    constexpr int draws = 4000;
    int count = 0;
    for (int left = draws; left > 0; --left) {
      count += dresser.dress(row, {}, random).input.find(words) == std::string::npos ? 0 : 1;
    }
    return static_cast<double>(count) / draws;
  };
  for (const char* words : {"?", "please", "Alexa"}) {
    EXPECT_GT(share_with(located[0], words), 0) << words;
    EXPECT_NEAR(share_with(located[0], words), share_with(located[1], words), 0.04) << words;
  }
  EXPECT_GT(share_with(located[0], "zork"), 0.01);
}

TEST_F(SyntheticSpeech, KnowsWhereItsDressingEnds) {
  rows.clear();
  add("open the gate", "{ car [ open ( thing = gate ) ] }");
  const std::vector<Record> located = checked(rows);
  RealRows real(located, ontology(), Phrases());
  Dresser dresser(located, real);
  AugmentConfig config;
  config.speech_shares[RowSource::disfluency] = config.speech_shares[RowSource::aside] = 0;
  int dressed = 0;
  for (int left = 500; left > 0; --left) {
    const Record row = dresser.dress(located[0], config, random);
    const std::string rest = fold(slice(row.input, undressed(row)).value_or(""));
    EXPECT_THAT(rest, testing::HasSubstr("open the gate")) << row.input;
    dressed += rest == "open the gate" && row.input.size() > rest.size() + 1 ? 1 : 0;
  }
  EXPECT_GT(dressed, 25);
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
      const auto [row, places, intent_counts] = composer.join(Composer::Style::any, random);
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
