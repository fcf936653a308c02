// Whole parses on an accelerator against the tuned CPU back end.

#include <torch/types.h>
#include <cmath>
#include <cstdlib>
#include <future>
#include <iostream>

#include "cuda/accelerators.h"
#include "cuda/mock_device.h"
#include "engine/engine.h"
#include "evaluation/accuracy.h"
#include "grammar/brackets.h"
#include "grammar/each_slot.h"
#include "io/lines.h"
#include "support/errors.h"
#include "support/random_cases.h"
#include "support/random_model.h"

namespace espalier::test {
namespace {

std::vector<Reading> readings_of(const Outcome& outcome) {
  const auto& parse = std::get<Parse>(outcome);
  std::vector<Reading> readings = {parse, parse.rejected.value_or(Reading{})};
  readings.insert(readings.end(), parse.alternatives.begin(), parse.alternatives.end());
  return readings;
}

std::vector<double> slot_confidences(const Frame& frame) {
  std::vector<double> all;
  for_each_slot(frame, [&](const Domain&, const Intent&, const Slot& slot) {
    all.push_back(slot.confidence.value_or(-1));
  });
  return all;
}

/// The same frames and marks. The confidences may differ by rounding.
void expect_alike(std::span<const Outcome> found, std::span<const Outcome> expected) {
  constexpr double tolerance = 1e-3;
  ASSERT_EQ(found.size(), expected.size());
  for (std::size_t row = 0; row < found.size(); ++row) {
    const std::vector<Reading> ours = readings_of(found[row]);
    const std::vector<Reading> theirs = readings_of(expected[row]);
    ASSERT_EQ(ours.size(), theirs.size()) << "row " << row;
    for (std::size_t place = 0; place < ours.size(); ++place) {
      SCOPED_TRACE(testing::Message() << "row " << row << ", reading " << place);
      EXPECT_EQ(print_brackets(ours[place].frame), print_brackets(theirs[place].frame));
      EXPECT_EQ(ours[place].truncated, theirs[place].truncated);
      EXPECT_NEAR(ours[place].confidence, theirs[place].confidence,
                  tolerance * theirs[place].confidence);
      EXPECT_EQ(ours[place].unexplained, theirs[place].unexplained);
      EXPECT_THAT(slot_confidences(ours[place].frame),
                  testing::Pointwise(testing::DoubleNear(tolerance),
                                     slot_confidences(theirs[place].frame)));
    }
  }
}

Engine on_cpu(const ModelInfo& info, const StoredTensors& weights, ParserOptions options = {}) {
  options.precision = Precision::fp32;
  return {info, weights, options};
}

class Parsing : public OnAccelerator {
 protected:
  void compare(const RandomModel& model, const ParserOptions& options) const {
    expect_alike(
        Engine(model.info, model.weights, options, {accelerator}).parse(requests_for(model.texts)),
        on_cpu(model.info, model.weights, options).parse(requests_for(model.texts)));
  }

  const TensorFile bundled = TensorFile::load(Parser::bundled_model());
  const ModelInfo bundled_info = ModelInfo::read(bundled);
  const std::vector<std::string> requests = {
      "play some jazz",
      "I'm freezing",
      "roll it up",
      "how do I cook a turkey",
      "set the temperature to 21.5 and remind me to call Sam at noon",
      "turn on the radio and the fan, then take me to the airport"};
};

TEST_P(Parsing, GoesThereByItselfOnlyForLargeBatches) {
  const RandomModel model(1, birgat_variants[0]);
  const ParserOptions options{.beam = 1, .max_steps = 4, .precision = Precision::fp32};
  int searches = 0;
  const auto find = [&] {
    ++searches;
    return cuda::Gpu{accelerator, "test card"};
  };
  const Engine automatic(model.info, model.weights, options, {.find_gpu = find, .patience = {}});
  const auto parses_alike = [&](std::size_t count) {
    const std::vector<std::string> texts(count, "on red");
    expect_alike(
        automatic.with({.n_best = 2}).parse(requests_for(texts)),
        on_cpu(model.info, model.weights, options).with({.n_best = 2}).parse(requests_for(texts)));
  };
  for (const std::size_t count : {1, 255}) {
    parses_alike(count);
  }
  EXPECT_EQ(searches, 0);
  parses_alike(256);
  parses_alike(256);
  EXPECT_EQ(searches, 1);
  EXPECT_EQ(automatic.devices().device(), Device::automatic);
  EXPECT_EQ(automatic.devices().describe(), "the test card, and the CPU for small batches");
}

TEST_P(Parsing, TheGpuIsStartedOnceLargeBatchesHaveTakenTheCpuLongEnough) {
  using std::chrono_literals::operator""s;
  const RandomModel model(2, "cross=one-way");
  const auto find = [&] { return cuda::Gpu{accelerator, "test card"}; };
  Devices devices(model.info, model.weights, {}, {}, {.find_gpu = find, .patience = 10s});
  int estimates = 0;
  const auto goes_to_gpu = [&](std::size_t texts, Seconds on_cpu) {
    const auto estimate = [&] {
      ++estimates;
      return on_cpu;
    };
    return devices.choose(texts, estimate).is_on_gpu();
  };
  EXPECT_FALSE(goes_to_gpu(255, 60s));
  EXPECT_FALSE(goes_to_gpu(100'000, 6s));
  EXPECT_TRUE(goes_to_gpu(256, 6s));
  EXPECT_TRUE(goes_to_gpu(256, 0s));
  EXPECT_EQ(estimates, 2);
}

TEST_P(Parsing, GoesWhereBatchesHaveLatelyBeenDoneSoonerAndTriesTheGpuAgain) {
  using std::chrono_literals::operator""s;
  const RandomModel model(2, "cross=one-way");
  const auto find = [&] { return cuda::Gpu{accelerator, "test card"}; };
  Devices devices(model.info, model.weights, {}, {}, {.find_gpu = find, .patience = {}});
  const auto next = [&]() -> const Searcher& { return devices.choose(1000, [] { return 1s; }); };
  const Searcher& gpu = next();
  devices.record(devices.home(), 1000, 2s);
  devices.record(gpu, 4000, 4s);
  EXPECT_TRUE(next().is_on_gpu());
  devices.record(gpu, 1000, 4s);
  int at_home = 0;
  while (at_home < 100 && !next().is_on_gpu()) {
    ++at_home;
  }
  EXPECT_EQ(at_home, 13);
}

TEST_P(Parsing, StaysOnTheCpuByItselfForInt8OrWithoutAUsableGpu) {
  const auto device_after_many = [&](const ParserOptions& options,
                                     const std::function<cuda::Gpu()>& find) {
    const Engine automatic(bundled_info, bundled.tensors, options,
                           {.find_gpu = find, .patience = {}});
    std::vector<std::string> texts = {"play some jazz"};
    texts.resize(Devices::fewest_to_offload, "on");
    EXPECT_FALSE(std::get<Parse>(automatic.parse(requests_for(texts)).front()).frame.empty());
    EXPECT_EQ(automatic.devices().device(), Device::cpu);
    return automatic.devices().describe();
  };
  const auto usable = [&] { return cuda::Gpu{accelerator, "test card"}; };
  const auto old = [] { return cuda::Gpu{nullptr, "it is too old"}; };
  const auto broken = []() -> cuda::Gpu { throw std::runtime_error("it is busy"); };
  EXPECT_EQ(device_after_many({.precision = Precision::int8}, usable),
            "the CPU, and not the GPU: int8 runs only on the CPU");
  EXPECT_EQ(device_after_many({}, old), "the CPU, and not the GPU: it is too old");
  EXPECT_EQ(device_after_many({}, broken), "the CPU, and not the GPU: it is busy");
}

TEST_P(Parsing, RandomModelsGiveTheCpusFrames) {
  for (unsigned seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    const RandomModel model(seed, birgat_variants[seed % birgat_variants.size()]);
    ParserOptions options{.beam = 1 + static_cast<int>(seed % 6), .max_steps = 14};
    options.n_best = (options.beam + 1) / 2;
    if (seed % 3 == 0) {
      options.only = {model.info.ontology.domains[0].name};
    }
    compare(model, options);
  }
}

TEST_P(Parsing, RandomModelsGiveTheCpusTrees) {
  for (unsigned seed = 20; const std::string& variant : birgat_variants) {
    SCOPED_TRACE(variant);
    compare(RandomModel::nested(seed++, variant), {.beam = 3, .n_best = 3, .max_steps = 18});
  }
}

/// So many that a block takes several, and that the first stage goes along.
void add_texts(RandomModel& model, std::size_t count) {
  for (RandomCases cases(count); model.texts.size() < count;) {
    model.texts.push_back(cases.utterance(7));
  }
}

TEST_P(Parsing, GroupsOfUtterancesGiveTheCpusFrames) {
  for (unsigned seed = 0; const std::string& variant : birgat_variants) {
    SCOPED_TRACE(variant);
    ++seed;
    RandomModel model(seed, variant + (seed % 2 == 0 ? " width=18" : ""));
    add_texts(model, 40);
    compare(model, {.beam = 3, .n_best = 2, .max_steps = 10});
  }
}

TEST_P(Parsing, FullGroupsAndLongTextsTakeSeveralTiles) {
  RandomModel model(4, "layers=1 cross=one-way");
  add_texts(model, 16 * cuda::largest_group);
  for (int word = 0; word < cuda::tile_rows; ++word) {
    model.texts.back() += " red";
  }
  compare(model, {.beam = 3, .n_best = 2, .max_steps = 6});
}

TEST_P(Parsing, TheFirstStageCutsAndDraftsAsOnTheCpu) {
  int drafted = 0;
  for (unsigned seed = 1; seed <= 20; ++seed) {
    SCOPED_TRACE(seed);
    RandomModel model(seed, "layers=1 boundaries=true drafts=true boundary_width=7");
    model.info.early_exit = {0};
    add_texts(model, 36);
    compare(model, {.beam = 1, .max_steps = 16});
    for (const auto& raw : on_cpu(model.info, model.weights, {.max_steps = 16})
                               .raw_readings(requests_for(model.texts))) {
      drafted += std::get<RawReading>(raw).drafted == Drafted::all ? 1 : 0;
    }
  }
  EXPECT_GT(drafted, 5);
}

TEST_P(Parsing, TheEncoderAndTheFirstStageServeEveryWarpWithoutARace) {
  RandomModel model(4, "layers=1 boundaries=true drafts=true boundary_width=8");
  model.info.early_exit = {0};
  model.texts.assign(FirstStage::fewest_for_a_gpu + 2, "on red");
  compare(model, {.beam = 1, .max_steps = 2});
}

TEST_P(Parsing, TheTensorBackEndGivesTheCpusFrames) {
  for (const std::string& variant : birgat_variants) {
    compare(RandomModel(20, variant), {.max_steps = 8, .backend = Backend::tensor});
  }
}

TEST_P(Parsing, AModelWithoutPreferencesTakesTheLowestActions) {
  RandomModel model(3, "cross=one-way");
  model.info.stop_penalty = -1000;
  for (auto& [name, tensor] : model.weights) {
    tensor.bytes = SharedBytes(std::string(tensor.bytes.view().size(), '\0'));
  }
  compare(model, {.beam = 1, .max_steps = 12});
}

// Small enough for ThreadSanitizer and compute-sanitizer's racecheck.
TEST_P(Parsing, TheDecoderServesEveryWarpWithoutARace) {
  RandomModel model(4, "cross=dual");
  model.texts.resize(2);
  compare(model, {.beam = 2, .n_best = 2, .max_steps = 5});
}

TEST_P(Parsing, ARequestMayHaveItsOwnBeam) {
  const RandomModel model(4, "cross=one-way");
  const ParserOptions options{.beam = 2, .max_steps = 8};
  const Engine here = on_cpu(model.info, model.weights, options);
  const Engine there(model.info, model.weights, options, {accelerator});
  const auto texts = std::span(model.texts).first(4);
  for (const RequestOptions& request : {RequestOptions{}, {.n_best = 3}, {.beam = 1}, {}}) {
    expect_alike(there.with(request).parse(requests_for(texts)),
                 here.with(request).parse(requests_for(texts)));
  }
}

TEST_P(Parsing, RequestsWithDifferentOptionsShareABatch) {
  const std::vector<Request> mixed = {
      {"text Okonkwo that I am late", {.lists = {{"recipient", {{"Okonkwo"}}}}}},
      {"text Okonkwo that I am late", {.lists = {{"recipient", {{"Mary"}}}}}},
      {"play some jazz", {.only = {"weather"}}},
      {"play some jazz"}};
  expect_alike(Engine(bundled_info, bundled.tensors, {}, {accelerator}).parse(mixed),
               on_cpu(bundled_info, bundled.tensors).parse(mixed));
}

TEST_P(Parsing, AWalkMayOutgrowTheRoomThatABatchStartsWith) {
  RandomModel model(4, "cross=one-way", 60);
  model.texts.resize(3);
  compare(model, {.beam = 2, .n_best = 2, .max_steps = 60});
}

TEST_P(Parsing, MoreThreadsThanLanesShareOneParser) {
  const RandomModel model(5, "cross=one-way");
  ASSERT_GT(std::ssize(model.texts), cuda::Accelerator::lane_count + 1);
  const ParserOptions options{.beam = 2, .max_steps = 8};
  const std::vector<Outcome> expected =
      on_cpu(model.info, model.weights, options).parse(requests_for(model.texts));
  const Engine there(model.info, model.weights, options, {accelerator});
  const auto parse_two = [&](std::size_t first) {
    expect_alike(there.parse(requests_for(std::span(model.texts).subspan(first, 2))),
                 std::span(expected).subspan(first, 2));
  };
  std::vector<std::future<void>> threads;
  for (std::size_t first = 0; first + 2 <= model.texts.size(); ++first) {
    threads.push_back(std::async(std::launch::async, parse_two, first));
  }
  std::ranges::for_each(threads, &std::future<void>::get);
}

// $ESPALIER_SAMPLE may name a file of utterances, one a line, to take the place of these few.
TEST_P(Parsing, TheBundledModelGivesTheCpusFrames) {
  std::vector<std::string> texts;
  while (texts.size() < FirstStage::fewest_for_a_gpu) {
    texts.insert(texts.end(), requests.begin(), requests.end());
  }
  if (const char* sample = std::getenv("ESPALIER_SAMPLE")) {
    texts.clear();
    for (LineReader lines(sample, Limits::line_bytes); const auto line = lines.next();) {
      texts.push_back(line->text);
    }
  }
  const std::vector<Outcome> expected =
      on_cpu(bundled_info, bundled.tensors).parse(requests_for(texts));
  for (const auto& [name, precision] :
       {std::pair{"fp32", Precision::fp32}, {"bf16", Precision::bf16}}) {
    const std::vector<Outcome> found =
        Engine(bundled_info, bundled.tensors, {.precision = precision}, {accelerator})
            .parse(requests_for(texts));
    Tally same;
    for (std::size_t row = 0; row < texts.size(); ++row) {
      same.add(print_brackets(std::get<Parse>(found[row]).frame) ==
               print_brackets(std::get<Parse>(expected[row]).frame));
    }
    std::cout << name << ": the same frame on " << same.right << " of " << same.total << " rows\n";
    EXPECT_GE(same.percent(), precision == Precision::fp32 ? 99.99 : 99.9);
  }
}

TEST_P(Parsing, Int8IsRefused) {
  EXPECT_THAT(
      [&] {
        return Engine(bundled_info, bundled.tensors, {.precision = Precision::int8}, {accelerator});
      },
      refuses<Error>("int8 runs only on the CPU"));
}

TEST_P(Parsing, Bf16GivesTheSameFramesWithSlightlyOtherConfidences) {
  if (!accelerator->multiplies_bf16()) {
    GTEST_SKIP() << "this card computes in 32 bits all the same";
  }
  const std::vector<Outcome> expected =
      on_cpu(bundled_info, bundled.tensors).parse(requests_for(requests));
  const std::vector<Outcome> found =
      Engine(bundled_info, bundled.tensors, {.precision = Precision::bf16}, {accelerator})
          .parse(requests_for(requests));
  double drift = 0;
  for (std::size_t row = 0; row < requests.size(); ++row) {
    const auto& ours = std::get<Parse>(found[row]);
    const auto& theirs = std::get<Parse>(expected[row]);
    EXPECT_EQ(print_brackets(ours.frame), print_brackets(theirs.frame));
    drift = std::max(drift, std::abs(ours.confidence - theirs.confidence));
  }
  EXPECT_LT(drift, 0.03);
  EXPECT_GT(drift, 1e-5) << "that is as close as 32 bits come";
}

/// Takes all of a device's memory but `spare` bytes.
std::vector<torch::Tensor> occupy(torch::Device device, std::int64_t spare) {
  const auto bytes = torch::dtype(torch::kByte).device(device);
  const auto kept_free = torch::empty({spare}, bytes);
  std::vector<torch::Tensor> held;
  for (std::int64_t size = std::int64_t{1} << 34; size > spare / 16;) {
    try {
      held.push_back(torch::empty({size}, bytes));
    } catch (const c10::OutOfMemoryError&) {
      size /= 2;
    }
  }
  return held;
}

TEST_P(Parsing, ANearlyFullDeviceLosesNoLine) {
  if (GetParam() == "host") {
    GTEST_SKIP() << "the host's memory is not ours to fill";
  }
  // Each utterance takes over 80 kB, so the whole batch cannot fit.
  const bool real = GetParam() == "gpu";
  const std::int64_t spare = real ? 64'000'000 : 600'000;
  std::vector<std::string> texts;
  while (texts.size() < (real ? 1000 : 8)) {
    texts.push_back(requests[texts.size() % 4]);
  }
  const std::vector<Outcome> expected =
      on_cpu(bundled_info, bundled.tensors, {.early_exit = false}).parse(requests_for(texts));
  const Engine there(bundled_info, bundled.tensors, {.early_exit = false}, {accelerator});
  mock_meters().capacity = mock_meters().in_use + 10'000'000;
  std::vector<torch::Tensor> held = occupy(accelerator->device(), spare);
  const std::vector<Outcome> found = there.parse(requests_for(texts));
  held.clear();
  accelerator->empty_cache();
  mock_meters().capacity = MockMeters{}.capacity;
  expect_alike(found, expected);
}

INSTANTIATE_TEST_SUITE_P(On, Parsing, testing::Values("host", "mock", "gpu"), OnAccelerator::name);

}  // namespace
}  // namespace espalier::test
