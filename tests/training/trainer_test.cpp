#include "training/trainer.h"

#include <regex>
#include <thread>

#include "corpus/induce.h"
#include "engine/engine.h"
#include "espalier/parser.h"
#include "evaluation/accuracy.h"
#include "grammar/brackets.h"
#include "io/file.h"
#include "io/limits.h"
#include "io/strings.h"
#include "ontology/summary.h"
#include "support/errors.h"
#include "support/files.h"
#include "support/small_corpus.h"
#include "training/config.h"
#include "training/judged_rows.h"
#include "training/training_data.h"

namespace espalier::test {
namespace {

using testing::HasSubstr;

struct Interrupted {};

/// Takes notes, and interrupts the run after `steps_left` steps.
struct Listener final : TrainingObserver {
  void on_problems(const std::vector<Problem>& found) override { problems = found; }
  void on_message(const std::string& message) override { news += message + '\n'; }

  void on_step(const Progress& /*progress*/) override {
    if (--steps_left == 0) {
      throw Interrupted{};
    }
  }

  int steps_left = -1;
  std::vector<Problem> problems;
  std::string news;
};

class Training : public testing::Test {
 protected:
  static double accuracy(const std::string& model, const std::vector<Record>& gold, int beam = 5) {
    const Parser parser(model, {.beam = beam});
    Tally tally;
    for (const Record& record : gold) {
      tally.add(same_meaning(parser.parse(record.input).frame, record.frame));
    }
    return tally.percent();
  }

  Folder folder;
  std::vector<Record> rows = small_corpus();
  Listener listener;
};

TEST_F(Training, ASmallModelLearnsASmallCorpusAndSurvivesSaveAndLoad) {
  train(rows, {}, tiny_training(folder / "model", 30), listener);
  EXPECT_EQ(accuracy(folder / "model", rows), 100);
  EXPECT_EQ(print_brackets(Parser(folder / "model").parse("blast some polka").frame),
            "{ music [ play ( genre = polka ) ( volume = loud ) ] }");
  EXPECT_FALSE(std::filesystem::exists(folder / "model.checkpoint"));
}

TEST_F(Training, RowsOfOneIntentTeachMany) {
  std::erase_if(rows, [](const Record& row) { return row.frame.intent_count() != 1; });
  TrainingOptions options = tiny_training(folder / "model", 150);
  options.settings.emplace_back("compose=0.3");
  train(rows, {}, options, listener);
  const Parser parser(folder / "model");
  for (const std::string between : {" and ", " ", ", meanwhile "}) {
    EXPECT_EQ(
        print_brackets(
            parser.parse(join({"play folk", "shut the gate", "open the roof"}, between)).frame),
        "{ music [ play ( genre = folk ) ] } "
        "{ home [ shut ( thing = gate ) ] [ open ( thing = roof ) ] }");
  }
}

TEST_F(Training, DraftsAreLearntWithTheRestAndDroppedWhereFewRowsFineTune) {
  std::vector<Record> dev;
  while (dev.size() < 6000) {
    dev.insert(dev.end(), rows.begin(), rows.end());
  }
  TrainingOptions options = tiny_training(folder / "model", 60);
  options.settings.insert(options.settings.end(), {"compose=0.3", "drafts=true"});
  train(rows, dev, options, listener);
  EXPECT_THAT(listener.news, HasSubstr("rows leave early"));
  const auto count_drafted = [&](const char* model) {
    return std::ranges::count_if(judge(Engine::load(folder / model), rows),
                                 [](const JudgedRow& row) {
                                   EXPECT_TRUE(!row.is_drafted || row.frame.right);
                                   return row.is_drafted;
                                 });
  };
  EXPECT_GT(count_drafted("model"), std::ssize(rows) / 4);

  train(rows, dev, {.out = folder / "tuned", .init = folder / "model", .epochs = 1}, listener);
  EXPECT_THAT(listener.news, HasSubstr("loses its early exit"));
  EXPECT_EQ(count_drafted("tuned"), 0);
}

TEST_F(Training, AModelThatWasFineTunedAtNoRateStillLearnsWhenItIsFineTunedAgain) {
  const auto gate_after = [&](const char* from, const char* to, std::vector<std::string> settings) {
    train(rows, {},
          {.out = folder / to, .settings = std::move(settings), .init = folder / from, .epochs = 1},
          listener);
    return std::string(
        TensorFile::load(folder / to).tensors.at("decoder.gate.weight").bytes.view());
  };
  train(rows, {}, tiny_training(folder / "first", 1), listener);
  const std::string frozen = gate_after("first", "second", {"init_rate=0"});
  EXPECT_NE(gate_after("second", "third", {}), frozen);
}

TEST_F(Training, ConfidenceFollowsHowOftenTheModelIsRightOnDev) {
  // Dev has each row twice, and once with a label that the model will never give.
  std::vector<Record> dev;
  for (int copy = 0; copy < 5; ++copy) {
    for (const Record& row : rows) {
      dev.insert(dev.end(), {row, {row.input, parse_brackets("{ home [ shut ] }")}});
    }
  }
  train(rows, dev, tiny_training(folder / "model", 30), listener);
  const Parse parse = Parser(folder / "model").parse("open the door");
  EXPECT_NEAR(parse.confidence, 0.5, 0.15);
  EXPECT_NEAR(parse.frame.domains.at(0).intents.at(0).confidence.value_or(0), 0.5, 0.15);

  const Parse doubted =
      Parser(folder / "model", {.n_best = 16, .min_confidence = 0.8}).parse("open the door");
  ASSERT_TRUE(doubted.rejected);
  double claimed = doubted.confidence + doubted.rejected.value_or(Reading{}).confidence;
  for (const Reading& other : doubted.alternatives) {
    claimed += other.confidence;
  }
  EXPECT_LE(claimed, 1 + 1e-9);
}

TEST(WordDropout, HidesRareWordsMoreOften) {
  constexpr WordDropout dropout{.share = 0.2, .rare = 3};
  EXPECT_DOUBLE_EQ(dropout.chance(1), 0.8);
  EXPECT_DOUBLE_EQ(dropout.chance(3), 0.6);
  EXPECT_NEAR(dropout.chance(1'000'000), 0.2, 1e-5);
  EXPECT_DOUBLE_EQ(WordDropout{.share = 0.2}.chance(1), 0.2);
}

TEST_F(Training, NothingIsLearntFromWordsThatAreAlwaysHidden) {
  TrainingOptions options = tiny_training(folder / "model", 30);
  options.settings.insert(options.settings.end(), {"rare_count=1000000", "affixes=1", "pairs=1"});
  train(rows, {}, options, listener);
  EXPECT_LT(accuracy(folder / "model", rows), 70);
}

TEST_F(Training, AFlatDevRowIsWarnedOfOnlyIfNoneOfItsIntentsHasASlot) {
  const auto flat = [](const std::string& frame) {
    return Record{"door gate", parse_brackets(frame), "dev", true};
  };
  train(rows,
        {flat("{ home [ open ( thing = door ) ( thing = gate ) ] }"),
         flat("{ home [ open ( genre = door ) ] }")},
        tiny_training(folder / "model", 1), listener);
  ASSERT_EQ(listener.problems.size(), 1);
  EXPECT_THAT(listener.problems[0].message, HasSubstr("genre"));
}

TEST_F(Training, ThePaperPresetLearnsToo) {
  TrainingOptions options = tiny_training(folder / "model", 50);
  options.preset = "paper";
  options.settings.insert(options.settings.end(),
                          {"layers=2", "heads=4", "learning_rate=5e-3", "embedding_rate=5e-3"});
  train(rows, {}, options, listener);
  EXPECT_GE(accuracy(folder / "model", rows), 90);
}

TEST_F(Training, AnOntologyAtTheLimitOnItemsTrainsAndParses) {
  TrainingOptions options = tiny_training(folder / "large", 1);
  options.settings.emplace_back("width=8");
  Ontology& ontology = options.ontology.emplace(induce(rows));
  const std::size_t room = Limits::ontology_items - count_items(ontology) - 1;
  DomainSpec& filler = ontology.domains.emplace_back("filler");
  while (2 * (filler.intents.size() + 1) <= room) {
    const std::string number = std::to_string(filler.intents.size());
    filler.intents.push_back({"intent " + number, {{"slot " + number, {.span = true}}}});
  }
  TrainingObserver nobody;
  train(rows, {}, options, nobody);

  const Parse tuned = Parser(options.out, {.precision = Precision::fp32}).parse("play jazz");
  const Parse tensor = Parser(options.out, {.backend = Backend::tensor}).parse("play jazz");
  EXPECT_TRUE(same_meaning(tuned.frame, tensor.frame));
  EXPECT_NEAR(tuned.confidence / tensor.confidence, 1, 1e-3);
}

TEST_F(Training, OneSeedGivesTheSameBytesEvenAcrossAnInterruption) {
  const auto options = [&](const std::string& name, std::uint64_t seed, bool resume) {
    TrainingOptions made = tiny_training(folder / name, 3);
    made.settings.emplace_back("dropout=0.1");
    made.settings.emplace_back("compose=0.5");
    made.seed = seed;
    made.resume = resume;
    made.checkpoint_seconds = 0;
    return made;
  };
  train(rows, rows, options("unbroken", 1, false), listener);
  train(rows, rows, options("other", 2, false), listener);
  listener.steps_left = 17;
  EXPECT_THROW(train(rows, rows, options("resumed", 1, false), listener), Interrupted);
  EXPECT_FALSE(std::filesystem::exists(folder / "resumed"));
  EXPECT_THAT([&] { train(rows, rows, options("resumed", 2, true), listener); },
              refuses<Error>("other data or options"));
  train(rows, rows, options("resumed", 1, true), listener);

  EXPECT_THAT(listener.news, HasSubstr("resuming after step 17"));
  EXPECT_TRUE(read_file(folder / "resumed") == read_file(folder / "unbroken"));
  EXPECT_FALSE(read_file(folder / "other") == read_file(folder / "unbroken"));
}

TEST_F(Training, KeepsTheWeightsThatDidBestOnDev) {
  // Dev calls every row out of scope, so the more the model learns, the worse it does.
  std::vector<Record> dev = rows;
  std::ranges::for_each(dev, [](Record& record) { record.frame = {}; });
  TrainingOptions options = tiny_training(folder / "model", 4);
  options.settings.emplace_back("warmup=0.9");
  options.seed = 3;
  train(rows, dev, options, listener);

  const std::regex score(R"(dev ([\d.]+)%)");
  std::vector<double> scores;
  std::transform(std::sregex_iterator(listener.news.begin(), listener.news.end(), score), {},
                 std::back_inserter(scores),
                 [](const std::smatch& match) { return std::stod(match[1]); });
  ASSERT_EQ(scores.size(), 10);
  ASSERT_GT(std::ranges::max(scores), scores.back())
      << "the last weights are the best, which shows nothing";
  EXPECT_NEAR(accuracy(folder / "model", dev, 1), std::ranges::max(scores), 0.01);
}

TEST_F(Training, ResumedWithAnotherDevSetItChoosesWeightsByThatOne) {
  // At first the model gives the empty frame, and so gets all of this one right.
  std::vector<Record> easy = rows;
  std::erase_if(easy, [](const Record& row) { return !row.frame.empty(); });
  std::vector<Record> hard = rows;
  hard.push_back({"hum", parse_brackets("{ home [ shut ( thing = hum ) ( thing = hum ) ] }")});
  TrainingOptions options = tiny_training(folder / "model", 30);
  options.checkpoint_seconds = 0;
  listener.steps_left = 60;
  EXPECT_THROW(train(rows, easy, options, listener), Interrupted);
  ASSERT_THAT(listener.news, HasSubstr("dev 100.00%"));

  options.resume = true;
  Listener later;
  train(rows, hard, options, later);
  EXPECT_EQ(accuracy(folder / "model", rows), 100);
}

TEST_F(Training, ASecondRunLeavesTheCheckpointOfAStoppedOrARunningOneAlone) {
  struct Intruder final : TrainingObserver {
    void on_step(const Progress& /*progress*/) override {
      TrainingObserver nobody;
      EXPECT_THAT([&] { train(small_corpus(), {}, second, nobody); },
                  refuses<Error>("another run is training"));
      throw Interrupted{};
    }
    TrainingOptions second;
  } intruder;
  TrainingOptions options = tiny_training(folder / "model", 2);
  options.checkpoint_seconds = 0;
  intruder.second = options;
  intruder.second.resume = true;
  EXPECT_THROW(train(rows, {}, options, intruder), Interrupted);

  const std::string checkpoint = read_file(checkpoint_of(options.out));
  EXPECT_THAT([&] { train(rows, {}, options, listener); }, refuses<Error>("--resume", "remove it"));
  EXPECT_TRUE(read_file(checkpoint_of(options.out)) == checkpoint);
  train(rows, {}, intruder.second, listener);
  EXPECT_THAT(listener.news, HasSubstr("resuming after step 1\n"));
}

TEST_F(Training, ATimeBudgetBeginsAtTheFirstStep) {
  struct SlowToStart final : TrainingObserver {
    void on_problems(const std::vector<Problem>& /*found*/) override {
      std::this_thread::sleep_for(std::chrono::seconds(4));
    }
    void on_step(const Progress& progress) override {
      EXPECT_LT(progress.spent, 1);
      throw Interrupted{};
    }
  } observer;
  TrainingOptions options = tiny_training(folder / "model", 1);
  options.epochs.reset();
  options.minutes = 4.0 / 60;
  EXPECT_THROW(train(rows, {}, options, observer), Interrupted);
}

TEST_F(Training, ARowTrainsWhateverItSaysIsMissingOrItsKindIs) {
  for (Record& row : rows) {
    row.kind = "template";
    if (!row.frame.empty()) {
      row.frame.domains[0].intents[0].missing = {"thing", "other"};
    }
  }
  train(rows, {}, tiny_training(folder / "marked", 1), listener);
  EXPECT_THAT(listener.problems, testing::IsEmpty());
  train(small_corpus(), {}, tiny_training(folder / "plain", 1), listener);
  EXPECT_TRUE(read_file(folder / "marked") == read_file(folder / "plain"));
}

TEST_F(Training, InitGoesOnFromAModelsWeights) {
  train(rows, {}, tiny_training(folder / "first", 30), listener);
  train(rows, {},
        {.out = folder / "second",
         .settings = {"learning_rate=1e-5", "embedding_rate=1e-5"},
         .init = folder / "first",
         .epochs = 1},
        listener);
  EXPECT_EQ(accuracy(folder / "second", rows), 100);
}

TEST_F(Training, NoRowIsDroppedInSilence) {
  TrainingOptions options = tiny_training(folder / "model", 1);
  options.ontology = Ontology::parse("domain home { intent open { thing: span required } }");
  train({{"open up", parse_brackets("{ home [ open ] }"), "f:1"},
         {"open it", parse_brackets("{ home [ opne ] }"), "f:2"},
         {" ", {}, "f:3"},
         {std::string(600, '!'), {}, "f:4"}},
        {{"hi", parse_brackets("{ hmoe [ open ] }"), "dev:1"}}, options, listener);
  ASSERT_EQ(listener.problems.size(), 4);
  EXPECT_THAT(listener.problems[3].message, HasSubstr("dev row will count as wrong"));
  EXPECT_EQ(listener.problems[0].place, "f:2");
  EXPECT_THAT(listener.problems[0].message, HasSubstr("did you mean \"open\""));
  EXPECT_THAT(listener.problems[1].message, HasSubstr("blank"));
  EXPECT_THAT(listener.problems[2].message, HasSubstr("limit is 512"));
}

TEST_F(Training, ABadSettingOrPathIsRefusedBeforeTheFirstStep) {
  listener.steps_left = 1;
  const auto with = [&](const std::string& setting) {
    return [&, setting] {
      train(rows, {}, {.out = folder / "model", .settings = {setting}}, listener);
    };
  };
  EXPECT_THAT(with("widht=8"), refuses<Error>("no option \"widht\"", "did you mean \"width\""));
  EXPECT_THAT(with("width=wide"), refuses<Error>("option width takes a whole number"));
  EXPECT_THAT(with("heads=5"), refuses<Error>("cannot be split among 5 heads"));
  EXPECT_THAT(with("graph=gcn"), refuses<Error>("none|gat|rgat"));
  for (const SettingHelp& setting : describe_settings()) {
    for (const char* junk : {"=x", "=-7", "="}) {
      EXPECT_THAT(with(setting.name + junk), refuses<Error>("option " + setting.name + " takes"));
    }
  }
  EXPECT_THAT([&] { train(rows, {}, {.out = folder / "absent/model"}, listener); },
              refuses<Error>("cannot write", "absent/model"));
}

}  // namespace
}  // namespace espalier::test
