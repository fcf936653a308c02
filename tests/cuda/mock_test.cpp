// What only the mock device can show: how often the host waits, and what a full device does.

#include <iostream>
#include <nlohmann/json.hpp>

#include "corpus/induce.h"
#include "cuda/mock_device.h"
#include "decoder/cuda/device_search.h"
#include "engine/engine.h"
#include "grammar/brackets.h"
#include "io/lines.h"
#include "support/errors.h"
#include "support/files.h"
#include "support/random_model.h"
#include "support/small_corpus.h"
#include "training/config.h"
#include "training/learner.h"

namespace espalier::test {
namespace {

std::vector<std::string> frames_of(const std::vector<Outcome>& outcomes) {
  std::vector<std::string> frames;
  for (const Outcome& outcome : outcomes) {
    const auto* parse = std::get_if<Parse>(&outcome);
    frames.push_back(parse != nullptr ? print_brackets(parse->frame)
                                      : std::get<InputError>(outcome).code());
  }
  return frames;
}

class MockDevice : public testing::Test {
 protected:
  void TearDown() override { reset_meters(); }

  void reset_meters() { meters = {.in_use = meters.in_use, .peak = meters.in_use}; }

  /// Leaves the device `share` of the memory that `work` takes.
  void leave_room(double share, const auto& work) {
    reset_meters();
    const std::size_t held = meters.in_use;
    work();
    meters.capacity =
        held + static_cast<std::size_t>(share * static_cast<double>(meters.peak - held));
  }

  Engine load(const ParserOptions& options) const {
    return {model.info, model.weights, options, {&mock_accelerator()}};
  }

  /// Its walks end only at the limit on steps.
  const RandomModel model{4, "cross=one-way", 60};
  MockMeters& meters = mock_meters();
};

TEST_F(MockDevice, LaunchesAndWaitsDoNotGrowWithStepsOrTokens) {
  const auto costs = [&](int max_steps, const std::string& text) {
    const Engine engine = load({.n_best = 5, .max_steps = max_steps});
    reset_meters();
    engine.parse(requests_for(std::vector(3, text)));
    return std::tuple(meters.launches, meters.waits, meters.operations);
  };
  const auto [launches, waits, operations] = costs(4, "on red");
  // The encoder, the decoder's keys, and the search.
  EXPECT_EQ(launches, 3);
  // For three arrays of results.
  EXPECT_EQ(waits, 3);
  EXPECT_EQ(costs(cuda::DeviceSearch::first_steps, "on red on red on red on red on red"),
            std::tuple(launches, waits, operations));
}

TEST_F(MockDevice, ALongWalkIsSearchedAgainWithoutItsBatch) {
  const TensorFile file = TensorFile::load(Parser::bundled_model());
  const Engine engine(ModelInfo::read(file), file.tensors, {.beam = 1, .early_exit = false},
                      {&mock_accelerator()});
  std::vector<std::string> texts(3, "play some jazz");
  texts[1] =
      "remind me to call Sam at noon and every Friday to buy milk from the shop near my office";
  reset_meters();
  engine.parse(requests_for(texts));
  EXPECT_EQ(meters.launches, 4);
  EXPECT_EQ(meters.last_searched, 1);
}

// $ESPALIER_SAMPLE may name a file of utterances, one a line, to take the place of the car's.
TEST_F(MockDevice, AGroupOfUtterancesSharesEachPassOverTheWeights) {
  const char* const sample = std::getenv("ESPALIER_SAMPLE");
  std::vector<std::string> texts;
  for (LineReader lines(sample != nullptr ? sample : source_file("examples/car/dev.jsonl"),
                        Limits::line_bytes);
       const auto line = lines.next();) {
    texts.push_back(sample != nullptr ? line->text
                                      : nlohmann::json::parse(line->text).value("input", ""));
  }
  const TensorFile file = TensorFile::load(Parser::bundled_model());
  const Engine engine(ModelInfo::read(file), file.tensors,
                      {.precision = Precision::bf16, .early_exit = sample != nullptr},
                      {&mock_accelerator()});
  reset_meters();
  const std::size_t held = meters.in_use;
  engine.parse(requests_for(texts));
  std::cout << meters.weight_bytes / std::ssize(texts) << " bytes of weights for each utterance, "
            << meters.weight_bytes / meters.searched << " for each request that was searched; "
            << meters.peak - held << " bytes of memory beside the model's " << held << '\n';
  // A pass for each hypothesis would be ten times as much. The car's few rows make small groups.
  EXPECT_THAT(meters.weight_bytes / meters.searched,
              testing::AllOf(testing::Gt(100'000), testing::Lt(500'000)));
  EXPECT_LT(meters.peak - held, 200'000'000);
}

TEST_F(MockDevice, AnEngineSaysWhereItRuns) {
  EXPECT_EQ(load({}).devices().device(), Device::cuda);
  EXPECT_EQ(Engine(model.info, model.weights, {}).devices().device(), Device::cpu);
}

TEST_F(MockDevice, AFullDeviceHalvesTheBatchAndLosesNoLine) {
  const Engine engine = load({.max_steps = 8});
  std::vector<std::string> expected;
  leave_room(0.2, [&] { expected = frames_of(engine.parse(requests_for(model.texts))); });
  EXPECT_EQ(frames_of(engine.parse(requests_for(model.texts))), expected);
  EXPECT_GE(std::exchange(meters.refusals, 0), 2);
  EXPECT_EQ(frames_of(engine.parse(requests_for(model.texts))), expected);
  EXPECT_EQ(meters.refusals, 0) << "it has not remembered what fitted";
}

TEST_F(MockDevice, AnUtteranceThatDoesNotFitAloneFailsAlone) {
  const Engine engine = load({.max_steps = 8});
  std::vector<std::string> texts = {"on red", "on", "red 7"};
  std::vector<std::string> expected;
  leave_room(1, [&] { expected = frames_of(engine.parse(requests_for(texts))); });
  for (int word = 0; word < 300; ++word) {
    texts[1] += " red";
  }
  expected[1] = "out_of_memory";
  EXPECT_EQ(frames_of(engine.parse(requests_for(texts))), expected);
}

TEST_F(MockDevice, UnlessTheDeviceWasAskedForTheCpuTakesWhatDoesNotFit) {
  const ParserOptions options{.max_steps = 8, .precision = Precision::fp32};
  const auto find = [] { return cuda::Gpu{&mock_accelerator(), "test card"}; };
  // The CPU is never timed, so every large batch is offloaded.
  const Engine automatic(model.info, model.weights, options,
                         {.find_gpu = find, .patience = Seconds(-1)});
  std::vector<std::string> texts = {"on red", "red 7"};
  texts.resize(Devices::fewest_to_offload, "on");
  const std::vector<std::string> expected = frames_of(automatic.parse(requests_for(texts)));
  meters.capacity = meters.in_use;
  EXPECT_EQ(frames_of(automatic.parse(requests_for(texts))), expected);
  EXPECT_TRUE(
      std::holds_alternative<FirstChoice>(automatic.first_choices(requests_for(texts)).front()));
  EXPECT_GE(meters.refusals, 2);
}

TEST_F(MockDevice, TheCpuRunsAFirstStageThatDoesNotFit) {
  const TensorFile file = TensorFile::load(Parser::bundled_model());
  const Engine engine(ModelInfo::read(file), file.tensors, {}, {&mock_accelerator()});
  const std::vector<std::string> texts(FirstStage::fewest_for_a_gpu, "unlock the doors");
  const std::vector<std::string> expected = frames_of(engine.parse(requests_for(texts)));
  meters.capacity = meters.in_use;
  EXPECT_EQ(frames_of(engine.parse(requests_for(texts))), expected);
  EXPECT_EQ(meters.refusals, 1);
}

TEST_F(MockDevice, AModelThatDoesNotFitIsRefused) {
  meters.capacity = meters.in_use + 1000;
  EXPECT_THAT([&] { load({}); }, refuses<Error>("too little free memory"));
  const Folder folder;
  TrainingOptions options = tiny_training(folder / "model", 1);
  options.accelerator = &mock_accelerator();
  TrainingObserver nobody;
  EXPECT_THAT([&] { train(small_corpus(), {}, options, nobody); },
              refuses<Error>("too little free memory"));
}

TEST_F(MockDevice, AStepOfTrainingWaitsOnlyForItsLoss) {
  struct Waits final : TrainingObserver {
    void on_step(const Progress& /*progress*/) override {
      each.push_back(std::exchange(mock_meters().waits, 0));
    }

    std::vector<int> each;
  } waits;
  const Folder folder;
  TrainingOptions options = tiny_training(folder / "model", 2);
  options.pretrained = source_file("tests/pretrained/bert");
  options.settings.insert(options.settings.end(), {"compose=0.3", "drafts=true", "average=0.5"});
  options.accelerator = &mock_accelerator();
  train(small_corpus(), {}, options, waits);
  // The first step counts the start too, and ten times in a run the weights are read back.
  ASSERT_GT(waits.each.size(), 20);
  EXPECT_GE(std::ranges::count(waits.each, 1), std::ssize(waits.each) - 11);
}

TEST_F(MockDevice, TrainingTakesABatchThatDoesNotFitInPiecesAndLearnsTheSame) {
  const Registry registry;
  const Plugin& plugin = registry.find("birgat");
  TrainingConfig config(plugin);
  config.apply({{{"width", "16"},
                 {"layers", "1"},
                 {"affixes", "8"},
                 {"pairs", "8"},
                 {"word_dropout", "0"},
                 {"compose", "0"}}});
  ModelInfo info{plugin.name, plugin.weights_version, config.to_options(), induce(small_corpus())};
  std::vector<Problem> problems;
  const std::vector<Record> rows = locate_all(small_corpus(), info.ontology, problems);
  info.values = implied_values(rows);
  TrainingData data(rows, info, config, problems);
  const Epoch epoch = data.make_epoch(1, rows.size());
  const Batch& all = epoch.batches.front();

  const auto loss_after_a_step = [&] {
    Learner learner(info, config, registry, 1, &mock_accelerator());
    learner.learn(all, data.grammar(), 1, 1);
    return learner.learn(all, data.grammar(), 2, 1);
  };
  double expected = 0;
  leave_room(0.65, [&] { expected = loss_after_a_step(); });
  EXPECT_NEAR(loss_after_a_step() / expected, 1, 1e-4);
  EXPECT_GE(meters.refusals, 2);
}

}  // namespace
}  // namespace espalier::test
