// Files as Espalier once wrote them. They are never made anew: docs/stability.md says why.

#include <gmock/gmock.h>

#include <format>

#include <cstring>

#include "corpus/reader.h"
#include "espalier/parser.h"
#include "grammar/each_slot.h"
#include "grammar/validator.h"
#include "io/file.h"
#include "io/strings.h"
#include "model/model_info.h"
#include "ontology/narrow.h"
#include "records/record_json.h"
#include "support/files.h"
#include "support/instruction_sets.h"
#include "support/program.h"
#include "support/random_cases.h"
#include "training/checkpoint.h"
#include "training/trainer.h"

namespace espalier::test {
namespace {

std::string folder_of_format(int format) {
  return source_file(std::format("tests/stored/{}/", format));
}

struct StoredModel {
  int format = 0;
  std::string name;
};

std::vector<StoredModel> models_of_format(int format, const std::vector<std::string>& names) {
  std::vector<StoredModel> models;
  models.reserve(names.size());
  for (const std::string& name : names) {
    models.push_back({format, name});
  }
  return models;
}

class StoredModels : public testing::TestWithParam<StoredModel> {
 protected:
  /// Compares with the records in the file that has the model's name and `ending`.
  void expect_parses(const std::string& ending, const ParserOptions& options,
                     double tolerance) const {
    const Parser parser = Parser(path, options).with({.now = "2026-12-27T09:00"});
    EXPECT_EQ(parser.ontology(), without_templates(Ontology::load(stored + "home.onto")));
    const std::string lines = read_file(stored + GetParam().name + ending);
    for (const std::string_view line :
         split(std::string_view(lines).substr(0, lines.size() - 1), '\n')) {
      const Json expected = Json::parse(line);
      const Parse parse = parser.parse(expected["input"]);
      const Frame frame = read_record(write_record({"", parse.frame})).frame;
      EXPECT_EQ(frame, read_record(expected).frame) << line;
      // These formats' releases did not share the confidence among candidates.
      double choices = 1;
      for_each_slot(parse.frame, [&](const Domain&, const Intent&, const Slot& slot) {
        choices *= std::max(static_cast<double>(slot.candidates.size()), 1.0);
      });
      EXPECT_NEAR(parse.confidence * choices, expected["confidence"], tolerance) << line;
    }
  }

  std::string stored = folder_of_format(GetParam().format);
  std::string path = stored + GetParam().name + ".safetensors";
};

TEST_P(StoredModels, GiveTheirExpectedParses) {
  for (const Backend backend : {Backend::tuned, Backend::tensor}) {
    expect_parses(".jsonl", {.backend = backend, .precision = Precision::fp32}, 0.002);
  }
}

TEST_P(StoredModels, GiveTheirExpectedParsesInInt8) {
  // The number of levels depends on the instruction set, and these were written with AVX2.
  if (std::ranges::count(cpu::instruction_sets(), "avx2") == 0) {
    GTEST_SKIP() << "this CPU has no AVX2";
  }
  const ForcedInstructionSet avx2("avx2");
  // The releases that wrote these gave weights about twice as many levels there. And a float's last
  // bit, which differs between CPUs, can change its level.
  expect_parses(".int8.jsonl", {.precision = Precision::int8}, 0.025);
}

/// The fuzzer does not reach the plugins.
TEST_P(StoredModels, WithForgedMetadataAreRefusedOrGiveValidFrames) {
  const TensorFile whole = TensorFile::load(path);
  const std::vector<std::string> keys = {"options",      "label_counts", "label_counts",
                                         "values",       "vocabulary",   "ontology",
                                         "stop_penalty", "calibration"};
  const std::vector<std::string> forgeries = {"0", "1", "7", "-1", "99", "null", "1e39", ""};
  const Folder folder;
  RandomCases random(1);
  int refused = 0;
  for (int trial = 0; trial < 150; ++trial) {
    TensorFile file = whole;
    std::string& text = file.metadata.at(random.pick(keys));
    const std::size_t at = random.below(text.size());
    const std::size_t digit = text.find_first_of("0123456789", at);
    text.replace(digit == std::string::npos ? at : digit, 1, random.pick(forgeries));
    file.save(folder / "forged");
    try {
      const Parser parser(folder / "forged");
      const Parse parse = parser.parse("blast some jazz");
      EXPECT_THAT(Validator(parser.ontology()).check(parse.frame, "blast some jazz"),
                  testing::IsEmpty())
          << text;
      EXPECT_TRUE(parse.confidence >= 0 && parse.confidence <= 1) << text;
    } catch (const Error&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 0);
}

INSTANTIATE_TEST_SUITE_P(Format1, StoredModels,
                         testing::ValuesIn(models_of_format(1, {"birgat", "dual", "pretrained",
                                                                "relanet", "slclf"})),
                         [](const auto& each) { return each.param.name; });
INSTANTIATE_TEST_SUITE_P(Format4, StoredModels,
                         testing::ValuesIn(models_of_format(4, {"birgat", "relanet", "slclf"})),
                         [](const auto& each) { return each.param.name; });

class StoredCheckpoint : public testing::TestWithParam<int> {
 protected:
  StoredCheckpoint() {
    folder.write("model.checkpoint", read_file(stored + "birgat.stopped"));
    if (GetParam() == 4) {
      settings.insert(settings.end(), {"boundary_width=8", "boundary_affixes=16", "template_rows=5",
                                       "held_out=0.3", "average=0.2"});
    }
  }

  /// With the command that began it, and then `more` settings.
  Finished resume(const std::vector<std::string>& more = {}) const {
    std::vector<std::string> command = {
        "train", "--train",        rows,       "--ontology", stored + "home.onto",
        "--out", folder / "model", "--epochs", "40",         "--threads",
        "1",     "--resume",       "--set"};
    command.insert(command.end(), settings.begin(), settings.end());
    command.insert(command.end(), more.begin(), more.end());
    return espalier(command);
  }

  void stop_after_one_step() const {
    struct OneStep final : TrainingObserver {
      bool wants_to_stop() override { return true; }
    } observer;
    train(read_corpus({rows}).records, {},
          {.out = folder / "model",
           .ontology = Ontology::load(stored + "home.onto"),
           .settings = settings,
           .epochs = 40,
           .resume = true},
          observer);
  }

  double accuracy() const {
    return espalier({"eval", stored + "rows.jsonl", "--model", folder / "model", "--json"})
        .records()
        .at(0)["all"]["exact"];
  }

  std::string stored = folder_of_format(GetParam());
  std::string rows = stored + "rows.jsonl";
  Folder folder;
  std::vector<std::string> settings = {"width=16", "layers=1", "affixes=16", "pairs=16"};
};

TEST_P(StoredCheckpoint, IsResumedToItsEnd) {
  const Position at = Checkpoint::load(stored + "birgat.stopped").position;
  const Finished run = resume();
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_THAT(run.err, testing::HasSubstr(std::format("resuming after step {}\n", at.step)));
  EXPECT_GT(accuracy(), 80);
}

TEST_P(StoredCheckpoint, KeepsItsWeightsAndItsMoments) {
  const Checkpoint old = Checkpoint::load(stored + "birgat.stopped");
  // At these rates no weight moves, and a step's gradient hardly adds to a moment.
  settings.insert(settings.end(), {"learning_rate=0", "embedding_rate=0", "clip=1e-3"});
  stop_after_one_step();

  const Checkpoint later = Checkpoint::load(folder / "model.checkpoint");
  EXPECT_EQ(later.position.step, old.position.step + 1);
  for (const auto& [name, weight] : old.weights) {
    EXPECT_TRUE(later.weights.at(name).bytes.view() == weight.bytes.view()) << name;
  }
  const auto first_square = [](const Checkpoint& checkpoint) {
    float value = 0;
    std::memcpy(&value, checkpoint.moments.at("square.decoder.gate.bias").bytes.view().data(),
                sizeof value);
    return value;
  };
  EXPECT_NEAR(first_square(later) / first_square(old), 0.98, 0.01);
}

TEST_P(StoredCheckpoint, GoesOnAfterASecondStopAndPassesOverRowsThatItsRunLeftOut) {
  const std::string left_out =
      R"({"input": "aardvark aardvark", "semantics": [{"domain": "home", "intents": )"
      R"([{"intent": "heat", "slots": [], "missing": ["nothing"]}]}]})";
  // What templates draw depends on the number of rows, and format 4's ontology has some.
  rows = folder.write("rows.jsonl", read_file(rows) + (GetParam() == 1 ? left_out : ""));
  stop_after_one_step();
  EXPECT_EQ(Checkpoint::load(folder / "model.checkpoint").began_in_format, GetParam());
  const Finished run = resume();
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_GT(accuracy(), 80);
}

TEST_P(StoredCheckpoint, IsRefusedIfTheRowsGiveOtherWords) {
  rows = folder.write("rows.jsonl",
                      read_file(rows) + R"({"input": "aardvark aardvark", "semantics": []})");
  EXPECT_THAT(resume().err, testing::HasSubstr("has no place for"));
}

TEST_P(StoredCheckpoint, IsRefusedAndKeptIfTheNetworkIsAnother) {
  const Finished run = resume({"width=32"});
  EXPECT_EQ(run.status, 2);
  EXPECT_THAT(run.err, testing::HasSubstr("repeat that run's command"));
  EXPECT_TRUE(read_file(folder / "model.checkpoint") == read_file(stored + "birgat.stopped"));
}

INSTANTIATE_TEST_SUITE_P(Formats, StoredCheckpoint, testing::Values(1, 4));

}  // namespace
}  // namespace espalier::test
