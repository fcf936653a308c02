// What training chooses for itself, and what it learns from a base or a teacher.

#include "training/recipe.h"

#include "espalier/parser.h"
#include "evaluation/accuracy.h"
#include "grammar/brackets.h"
#include "io/file.h"
#include "io/suggestions.h"
#include "model/model_info.h"
#include "plugins/registry.h"
#include "support/errors.h"
#include "support/files.h"
#include "support/small_corpus.h"
#include "training/augment/blend.h"

namespace espalier::test {
namespace {

using testing::HasSubstr;

struct Log final : TrainingObserver {
  void on_message(const std::string& message) override { text += message + '\n'; }
  bool wants_to_stop() override { return text.find(stops_at) != std::string::npos; }

  std::string text;
  std::string stops_at = "never";
};

class Recipes : public testing::Test {
 protected:
  static double share_right(const std::string& model, const std::vector<Record>& gold) {
    const Parser parser(model);
    Tally tally;
    for (const Record& row : gold) {
      tally.add(same_meaning(parser.with({.lists = row.lists}).parse(row.input).frame, row.frame));
    }
    return tally.percent();
  }

  static ModelInfo info_of(const std::string& model) {
    return ModelInfo::read(TensorFile::load(model));
  }

  Recipe recipe_for(const std::vector<Record>& given, const TrainingOptions& options) {
    return choose_recipe(given, {}, Registry(options.plugins).find("birgat"), options, reasons);
  }

  static std::vector<Record> cooking_rows() {
    std::vector<Record> few;
    for (const std::string dish : {"rice", "soup", "fish", "pasta", "beans", "tea"}) {
      few.push_back(
          {"boil the " + dish, parse_brackets("{ cooking [ BoilFood ( dish = " + dish + " ) ] }")});
    }
    return few;
  }

  Folder folder;
  std::string out = folder / "model";
  std::vector<Record> rows = small_corpus();
  std::vector<std::string> reasons;
  Log log;
};

TEST_F(Recipes, YieldToTheUsersSettingsAndToAnySize) {
  using testing::Contains;
  using testing::StartsWith;
  TrainingOptions options{.out = out, .latitude = Latitude::settings};
  EXPECT_THAT(recipe_for(rows, options).settings, Contains(StartsWith("swap=")));
  options.settings = {"swap=0"};
  EXPECT_THAT(recipe_for(rows, options).settings, testing::Not(Contains(StartsWith("swap="))));
  options.latitude = Latitude::start;
  options.settings = {"width=32"};
  EXPECT_FALSE(recipe_for(rows, options).from_base);
  EXPECT_THAT(recipe_for(rows, options).settings, testing::IsEmpty());
}

TEST_F(Recipes, TakeTheBundledBaseOnlyForLittleEnglishData) {
  const TrainingOptions options{.out = out, .latitude = Latitude::start};
  EXPECT_TRUE(recipe_for(rows, options).from_base);
  std::vector<Record> many(30'001, rows[0]);
  EXPECT_TRUE(recipe_for(many, options).from_base) << "they are all one row";
  for (int number = 0; Record& row : many) {
    row.input += ' ' + std::to_string(++number);
  }
  EXPECT_FALSE(recipe_for(many, options).from_base);
  for (const char* text : {"schalte bitte das Licht im Wohnzimmer aus", "打开客厅的灯",
                           "allume la lumière de la cuisine"}) {
    EXPECT_FALSE(recipe_for({{text, rows[0].frame}}, options).from_base) << text;
    EXPECT_THAT(reasons, testing::Contains(HasSubstr("not in English")));
  }
  EXPECT_LE(std::filesystem::file_size(Parser::bundled_model("base")), 14'000'000);
}

TEST_F(Recipes, CutUpRowsThatMostlyRepeatOthersUnlessNoneAreToBeJoined) {
  TrainingOptions options{.out = out, .latitude = Latitude::settings, .epochs = 1};
  const auto cuts_up = [&](const std::vector<Record>& given) {
    return testing::Value(recipe_for(given, options).settings,
                          testing::Contains("distinct_rows=true"));
  };
  const std::vector<Record> singles = cooking_rows();
  std::vector<Record> joined = singles;
  for (const Record& first : singles) {
    for (const Record& second : singles) {
      if (&first != &second) {
        Record& both = joined.emplace_back(first);
        both.input += " and " + second.input;
        both.frame.append("cooking", second.frame.domains[0].intents[0]);
      }
    }
  }
  EXPECT_FALSE(cuts_up(singles));
  train(joined, {}, options, log);
  EXPECT_THAT(log.text, HasSubstr("36 rows come to 6 distinct ones"));
  options.settings = {"distinct_rows=false"};
  EXPECT_THAT(recipe_for(joined, options).settings,
              testing::Not(testing::Contains(HasSubstr("balance"))));
  options.settings.clear();
  options.compose = 0;
  EXPECT_FALSE(cuts_up(joined));
}

TEST_F(Recipes, CountOnlyTheLabelsThatTheTeacherIsSureOf) {
  Teaching teaching{{}, std::vector(30'001, rows[0]), std::vector(30'001, 0.4)};
  teaching.confidences[0] = 0.9;
  TrainingOptions options{.out = out, .latitude = Latitude::start};
  const Registry registry(options.plugins);
  EXPECT_TRUE(choose_recipe(rows, teaching, registry.find("birgat"), options, reasons).from_base);
  options.settings = {"teacher_confidence=0.3"};
  EXPECT_FALSE(choose_recipe(rows, teaching, registry.find("birgat"), options, reasons).from_base);
}

TEST_F(Recipes, DrawFewerRowsFromEachOfManyTemplates) {
  const auto settings_for = [&](int templates) {
    Ontology ontology = Ontology::parse("domain d { intent i {} }");
    ontology.domains[0].intents[0].templates.assign(templates, "go on");
    return recipe_for({}, {.out = out, .ontology = ontology, .latitude = Latitude::settings})
        .settings;
  };
  EXPECT_THAT(settings_for(200), testing::Not(testing::Contains(HasSubstr("template_rows"))));
  EXPECT_THAT(settings_for(1000), testing::Contains("template_rows=8"));
  EXPECT_THAT(settings_for(9000), testing::Contains("template_rows=5"));
}

TEST_F(Recipes, MessagesOfSeveralSentencesAreNeitherJoinedNorCut) {
  using testing::Contains;
  const Frame lost = parse_brackets("{ desk [ lost_key ] }");
  const Frame noise = parse_brackets("{ desk [ noise ] }");
  std::vector<Record> tickets(5,
                              {"I can't find the key to my flat. Could you send another?", lost});
  tickets.push_back({"the neighbours are loud", noise});
  TrainingOptions options{.out = out, .latitude = Latitude::settings, .epochs = 1};
  train(tickets, {}, options, log);
  EXPECT_THAT(log.text, HasSubstr("each utterance as one request"));
  EXPECT_FALSE(info_of(out).has_boundary_tagger());

  const auto joins = [&] {
    return !testing::Value(recipe_for(tickets, options).settings, Contains("compose=0"));
  };
  EXPECT_FALSE(joins());
  options.compose = 0;
  EXPECT_FALSE(joins());
  options.compose = 0.3;
  EXPECT_TRUE(joins());
  options.compose.reset();
  options.settings = {"compose=0.3"};
  EXPECT_THAT(recipe_for(tickets, options).settings, testing::Not(Contains("blend=0.7")));
  options.settings.clear();
  tickets.push_back(cooking_rows().front());
  EXPECT_TRUE(joins());
  for (const char* text :
       {"It is dark. Lights on", "Mr. Lee can't find the key to his flat at all"}) {
    tickets.assign(20, {text, lost});
    EXPECT_TRUE(joins()) << text;
  }
}

TEST_F(Recipes, BlendedRowsHaveOnlyTheWordsOfTheirOwnIntent) {
  const std::vector<Record> given = {{"alpha beta gamma", parse_brackets("{ d [ greek ] }")},
                                     {"delta omega", parse_brackets("{ d [ greek ] }")},
                                     {"aleph beth gimel", parse_brackets("{ d [ hebrew ] }")},
                                     cooking_rows().front()};
  const RowBlender blender(given);
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed): repeatable
  std::set<std::string> texts;
  for (int round = 0; round < 200; ++round) {
    const std::string text = blender.blend(given[0], random).input;
    EXPECT_THAT(text, testing::MatchesRegex("( ?(alpha|beta|gamma|delta|omega))*"));
    texts.insert(text);
    EXPECT_EQ(blender.blend(given[3], random).input, given[3].input);
  }
  EXPECT_THAT(texts, testing::Contains("alpha omega"));
}

TEST_F(Recipes, NamesWithinATemplatesCompoundsAreLearntAsSpans) {
  TrainingOptions options = tiny_training(out, 20);
  options.ontology = Ontology::parse(R"onto(
    language "de"
    values raum {}
    domain haus { intent an {
      raum: raum | span
      says "schalte das Licht (im {raum}|des {raum}s) an" "mach das {raum}licht an" } })onto");
  train({}, {}, options, log);
  EXPECT_THAT(info_of(out).values, testing::IsEmpty());
  const Parser parser = Parser(out).with({.lists = {{"raum", {{"Kleiner Flur"}, {"Keller"}}}}});
  EXPECT_EQ(print_brackets(parser.parse("schalte das Licht des Kleiner Flurs an").frame),
            "{ haus [ an ( raum = Kleiner Flur ) ] }");
  EXPECT_EQ(print_brackets(parser.parse("mach das Kellerlicht an").frame),
            "{ haus [ an ( raum = Keller ) ] }");
}

TEST_F(Recipes, ABaseLendsItsWeightsAndNotItsOntologyOrItsSettings) {
  TrainingOptions base = tiny_training(folder / "base", 10);
  base.pretrained = source_file("tests/pretrained/bert");
  base.settings.insert(base.settings.end(), {"base=true", "pretrained_items=true", "keep_rows=9",
                                             "pretrained_layers=0", "item_dropout=0.5"});
  train(rows, {}, base, log);
  train(cooking_rows(), {}, {.out = out, .init = base.out, .epochs = 60}, log);
  const ModelInfo info = info_of(out);
  EXPECT_THAT(names_of(info.ontology.domains), testing::ElementsAre("cooking"));
  EXPECT_FALSE(info.options.flag("base"));
  EXPECT_EQ(info.kept_rows, "");
  EXPECT_EQ(share_right(out, cooking_rows()), 100);
  // Both back ends give the items their pretrained vectors.
  const auto confidence = [&](Backend backend) {
    return Parser(out, {.backend = backend, .precision = Precision::fp32})
        .parse("tea boil")
        .confidence;
  };
  EXPECT_NEAR(confidence(Backend::tuned), confidence(Backend::tensor), 1e-3);
}

TEST_F(Recipes, HeldOutRowsCalibrateAndAreLearntTooResumedOrNot) {
  TrainingOptions options = tiny_training(out, 60);
  options.settings.insert(options.settings.end(), {"held_out=0.5", "average=0.2"});
  train(rows, {}, options, log);
  EXPECT_THAT(log.text, HasSubstr("30 rows serve as one"));
  EXPECT_NE(info_of(out).frame_calibration, Calibration{});
  EXPECT_GE(share_right(out, rows), 95);

  options.out = folder / "stopped";
  options.resume = true;
  for (const char* stop : {"30% done", "90% done", "never"}) {
    Log interrupter;
    interrupter.stops_at = stop;
    train(rows, {}, options, interrupter);
  }
  EXPECT_TRUE(read_file(out) == read_file(options.out));
}

TEST_F(Recipes, HeldOutRowsAreLearntHoweverFewTheEpochs) {
  for (const int epochs : {1, 2, 3}) {
    TrainingOptions options = tiny_training(out, epochs);
    options.settings.emplace_back("held_out=0.5");
    Log own;
    train(rows, {}, options, own);
    EXPECT_THAT(own.text,
                epochs == 1 ? testing::Matcher<std::string>(testing::Not(HasSubstr("serve as one")))
                            : HasSubstr("training on the held-out rows too"));
  }
}

TEST_F(Recipes, FineTuningStoresTheUsersRowsOnlyOnRequestAndSaysWhatItDrops) {
  TrainingOptions first = tiny_training(folder / "first", 1);
  first.settings.emplace_back("keep_rows=100");
  train(rows, {}, first, log);
  TrainingOptions later{.out = out, .init = first.out, .epochs = 1};
  train(cooking_rows(), {}, later, log);
  EXPECT_THAT(info_of(out).kept_rows,
              testing::AllOf(HasSubstr("open"), testing::Not(HasSubstr("boil"))));
  later.settings = {"keep_rows=100"};
  later.ontology = Ontology::parse("domain cooking { intent BoilFood { dish: span } }");
  train(cooking_rows(), {}, later, log);
  EXPECT_THAT(info_of(out).kept_rows, HasSubstr("boil"));
  EXPECT_THAT(log.text, testing::ContainsRegex("dropped, since --ontology lacks them: .*music"));
}

TEST_F(Recipes, AStudentLearnsFromUnlabelledTextWhatItsTeacherKnows) {
  const TrainingOptions teacher = tiny_training(folder / "teacher", 30);
  train(rows, {}, teacher, log);
  TrainingOptions student = tiny_training(out, 30);
  student.teacher = teacher.out;
  for (const Record& row : rows) {
    student.unlabelled.insert(student.unlabelled.end(), {{row.input}, {row.input}, {" "}});
  }
  train(cooking_rows(), {}, student, log);
  EXPECT_THAT(log.text, HasSubstr("labelled 60 new and distinct texts of 180"));
  EXPECT_GE(share_right(out, rows), 95);
  EXPECT_EQ(share_right(out, cooking_rows()), 100);
}

TEST_F(Recipes, AStudentTakesNoLabelThatItsTeacherIsUnsureOfUnlessAsked) {
  std::vector<Record> ambiguous;
  for (const std::string intent : {"fry", "bake", "grill", "steam", "roast"}) {
    ambiguous.push_back({"cook it", parse_brackets("{ cooking [ " + intent + " ] }")});
  }
  const TrainingOptions teacher = tiny_training(folder / "teacher", 100);
  train(ambiguous, {}, teacher, log);
  TrainingOptions student{.out = out, .latitude = Latitude::settings, .epochs = 1};
  student.teacher = teacher.out;
  student.unlabelled = {{"cook it"}};
  EXPECT_THAT([&] { train(cooking_rows(), {}, student, log); },
              refuses<Error>("--set teacher_confidence=0 takes them"));
  student.settings = {"teacher_confidence=0"};
  train(cooking_rows(), {}, student, log);
  EXPECT_THAT(log.text, HasSubstr("; 1 of its labels are sure enough"));
}

TEST_F(Recipes, TemplatesTeachAModelToTellSlotsApartByTheRequestsLists) {
  TrainingOptions options = tiny_training(out, 12);
  options.ontology = Ontology::parse(R"(values room {} values device {}
      domain home { intent off { room: room | span  device: device | span
                                 says "turn off the {room}" "turn off the {device}" } })");
  options.settings.emplace_back("template_rows=150");
  train({}, {}, options, log);
  for (const std::string slot : {"room", "device"}) {
    const Frame frame = parse_brackets("{ home [ off ( " + slot + " = snug ) ] }");
    EXPECT_EQ(
        share_right(
            out, {{.input = "turn off the snug", .frame = frame, .lists = {{slot, {{"snug"}}}}}}),
        100);
  }
}

}  // namespace
}  // namespace espalier::test
