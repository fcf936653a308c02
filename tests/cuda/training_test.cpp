#include "cuda/accelerators.h"
#include "engine/engine.h"
#include "support/files.h"
#include "support/small_corpus.h"

namespace espalier::test {
namespace {

struct Losses final : TrainingObserver {
  void on_step(const Progress& progress) override { values.push_back(progress.loss); }

  std::vector<double> values;
};

class TrainingThere : public OnAccelerator {};

TEST_P(TrainingThere, FollowsTheCpusLossesAndEitherDeviceReadsTheOthersModel) {
  const std::vector<Record> rows = small_corpus();
  const std::vector<Record> dev(rows.begin(), rows.begin() + 3);
  const std::filesystem::path none;
  for (const auto& [encoder, preset, pretrained] :
       {std::tuple{"birgat", "fast", none},
        {"birgat", "paper", none},
        {"relanet", "fast", none},
        {"slclf", "", none},
        {"birgat", "fast", source_file("tests/pretrained/bert")}}) {
    SCOPED_TRACE(std::string(encoder) + " " + preset + " " + pretrained.string());
    const Folder folder;
    const auto run = [&](const std::string& name, const cuda::Accelerator* where) {
      TrainingOptions options = tiny_training(folder / name, 1, encoder);
      options.preset = preset;
      options.pretrained = pretrained;
      options.settings.emplace_back("dropout=0");  // Each device draws its own random numbers.
      options.settings.emplace_back("pretrained_dropout=0");
      options.settings.emplace_back("mixed_precision=false");
      options.accelerator = where;
      Losses losses;
      train(rows, dev, options, losses);
      return losses.values;
    };
    const std::vector<double> expected = run("cpu", nullptr);
    const std::vector<double> found = run("there", accelerator);
    ASSERT_EQ(found.size(), expected.size());
    for (std::size_t step = 0; step < found.size(); ++step) {
      EXPECT_NEAR(found[step] / expected[step], 1, 1e-3) << "step " << step;
    }

    // Before calibration, which the CPU fits in int8.
    const auto probability = [&](const std::string& name, const cuda::Accelerator* where) {
      const TensorFile file = TensorFile::load(folder / name);
      const Engine engine(ModelInfo::read(file), file.tensors, {.precision = Precision::fp32},
                          {where});
      return std::get<RawReading>(engine.raw_readings(requests_for({&rows[0].input, 1}))[0])
          .reading.confidence;
    };
    // The optimiser's first step is as long for a gradient that is only rounding as for any other.
    EXPECT_NEAR(probability("there", nullptr) / probability("cpu", nullptr), 1, 0.05);
    EXPECT_NEAR(probability("cpu", accelerator) / probability("cpu", nullptr), 1, 1e-3);
  }
}

INSTANTIATE_TEST_SUITE_P(On, TrainingThere, testing::Values("mock", "gpu"), OnAccelerator::name);

}  // namespace
}  // namespace espalier::test
