// What training chooses for itself, and what it learns from a base or a teacher.

#include "training/recipe.h"
#include "training/setup.h"

#include "augment/blend.h"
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

  TrainingSetup setup_for(const std::vector<Record>& given, const TrainingOptions& options) {
    return choose_setup(given, options, registry, reasons);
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
  const Registry registry;
  std::vector<std::string> reasons;
  Log log;
};

TEST_F(Recipes, ComeAfterThePresetAndBeforeTheUser) {
  TrainingOptions options{.preset = "paper", .uses_recipe = false};
  EXPECT_EQ(setup_for(rows, options).config.augment.swap, 0.15);
  EXPECT_EQ(setup_for(rows, options).config.batch, 20);
  options.uses_recipe = true;
  EXPECT_EQ(setup_for(rows, options).config.augment.swap, 0.5);
  EXPECT_EQ(setup_for(rows, options).config.batch, 20);
  options.settings = {"swap=0", "batch=7"};
  EXPECT_EQ(setup_for(rows, options).config.augment.swap, 0);
  EXPECT_EQ(setup_for(rows, options).config.batch, 7);

  options = {.encoder = "relanet", .preset = "paper"};
  EXPECT_EQ(setup_for(rows, options).config.network.dropout, 0.2) << "the preset has 0.4";
}

TEST_F(Recipes, TrainForLongerOnTemplatesWithALongMenu) {
  Ontology menu = Ontology::parse(
      R"(values dish { "soup" } domain d { intent i { dish: dish  says "one {dish}" } })");
  EXPECT_EQ(setup_for({}, {.ontology = menu}).config.min_steps, 500);
  menu.lists[0].entries[0].synonyms.resize(199, "broth");
  EXPECT_EQ(setup_for({}, {.ontology = menu}).config.min_steps, 1200);
}

TEST_F(Recipes, NamingADefaultChangesNothing) {
  const TrainingSetup plain = setup_for(rows, {});
  ASSERT_TRUE(plain.earlier);
  for (const TrainingOptions& options :
       {TrainingOptions{.encoder = "birgat"}, {.preset = "fast"}, {.settings = {"width=128"}}}) {
    const TrainingSetup named = setup_for(rows, options);
    EXPECT_TRUE(named.earlier);
    EXPECT_EQ(named.config.to_options().values, plain.config.to_options().values);
  }
}

TEST_F(Recipes, SayWhyAnotherNetworkStartsFromScratch) {
  EXPECT_FALSE(setup_for(rows, {.settings = {"width=32"}}).earlier);
  EXPECT_FALSE(setup_for(rows, {.encoder = "slclf"}).earlier);
  EXPECT_THAT(reasons, testing::IsSupersetOf(
                           {"starting from scratch, since the model base has width=128",
                            "starting from scratch, since the model base has the encoder birgat"}));
}

TEST_F(Recipes, TakeTheBundledBaseOnlyForLittleEnglishData) {
  const TrainingOptions options{.out = out};
  EXPECT_TRUE(setup_for(rows, options).earlier);
  std::vector<Record> many(30'001, rows[0]);
  EXPECT_TRUE(setup_for(many, options).earlier) << "they are all one row";
  for (int number = 0; Record& row : many) {
    row.input += ' ' + std::to_string(++number);
  }
  EXPECT_FALSE(setup_for(many, options).earlier);
  for (const char* text : {"schalte bitte das Licht im Wohnzimmer aus", "打开客厅的灯",
                           "allume la lumière de la cuisine"}) {
    EXPECT_FALSE(setup_for({{text, rows[0].frame}}, options).earlier) << text;
    EXPECT_THAT(reasons, testing::Contains(HasSubstr("not in English")));
  }
  EXPECT_LE(std::filesystem::file_size(Parser::bundled_model("base")), 14'000'000);
}

TEST_F(Recipes, CutUpRowsThatMostlyRepeatOthersUnlessNoneAreToBeJoined) {
  TrainingOptions options{.out = out, .may_use_base = false, .epochs = 1};
  const auto cuts_up = [&](const std::vector<Record>& given) {
    return setup_for(given, options).config.distinct_rows;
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
  EXPECT_EQ(setup_for(joined, options).config.balance_intents, 0);
  options.settings = {"compose=0"};
  EXPECT_FALSE(cuts_up(joined));
}

TEST_F(Recipes, CountOnlyTheLabelsThatTheTeacherIsSureOf) {
  TeacherLabels taught{{}, std::vector(100, rows[0]), std::vector(100, 0.4)};
  taught.confidences[0] = 0.9;
  EXPECT_EQ(profile_of(rows, taught, {}, {}).rows, 61);
  EXPECT_EQ(profile_of(rows, taught, {}, {{{"teacher_confidence", "0.3"}}}).rows, 160);
}

TEST_F(Recipes, DrawFewerRowsFromEachOfManyTemplates) {
  const auto rows_for_each_of = [&](int templates) {
    Ontology ontology = Ontology::parse("domain d { intent i {} }");
    ontology.domains[0].intents[0].templates.assign(templates, "go on");
    return setup_for({}, {.ontology = ontology}).config.augment.template_rows;
  };
  EXPECT_EQ(rows_for_each_of(200), 30);
  EXPECT_EQ(rows_for_each_of(1000), 8);
  EXPECT_EQ(rows_for_each_of(9000), 5);
}

TEST_F(Recipes, MessagesOfSeveralSentencesAreNeitherJoinedNorCut) {
  const Frame lost = parse_brackets("{ desk [ lost_key ] }");
  const Frame noise = parse_brackets("{ desk [ noise ] }");
  std::vector<Record> tickets(5,
                              {"I can't find the key to my flat. Could you send another?", lost});
  tickets.push_back({"the neighbours are loud", noise});
  TrainingOptions options{.out = out, .may_use_base = false, .epochs = 1};
  train(tickets, {}, options, log);
  EXPECT_THAT(log.text, HasSubstr("each utterance as one request"));
  EXPECT_FALSE(info_of(out).has_boundary_tagger());

  const auto joins = [&] { return setup_for(tickets, options).config.augment.compose > 0; };
  EXPECT_FALSE(joins());
  options.settings = {"compose=0"};
  EXPECT_EQ(setup_for(tickets, options).config.augment.blend, 0.7);
  options.settings = {"compose=0.3"};
  EXPECT_TRUE(joins());
  EXPECT_EQ(setup_for(tickets, options).config.augment.blend, 0);
  options.settings.clear();
  tickets.push_back(cooking_rows().front());
  EXPECT_TRUE(joins());
  for (const char* text :
       {"It is dark. Lights on", "Mr. Lee can't find the key to his flat at all"}) {
    tickets.assign(20, {text, lost});
    EXPECT_TRUE(joins()) << text;
  }
}

TEST_F(Recipes, FineTuningPassesOverAStoredValueThatNoRunCouldHaveUsed) {
  TensorFile file = TensorFile::load(source_file("tests/stored/4/birgat.safetensors"));
  ModelInfo info = ModelInfo::read(file);
  info.options.values["init_rate"] = "x";
  info.options.values["swap"] = "0.25";
  info.with(file.tensors).save(folder / "junk");
  const TrainingConfig config = setup_for(rows, {.init = folder / "junk"}).config;
  EXPECT_EQ(config.init_rate, 0.2);
  EXPECT_EQ(config.augment.swap, 0.25);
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
  EXPECT_THAT(log.text, HasSubstr("rows 30, templates 0"));
  EXPECT_NE(info_of(out).calibrations, Calibrations{});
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
                            : HasSubstr("training on what was held out too"));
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
  TrainingOptions student{.out = out, .may_use_base = false, .epochs = 1};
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
