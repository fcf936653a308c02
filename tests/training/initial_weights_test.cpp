// Training that starts from a pretrained language model, or from an earlier model.

#include "espalier/parser.h"
#include "evaluation/accuracy.h"
#include "grammar/brackets.h"
#include "io/file.h"
#include "model/model_info.h"
#include "support/errors.h"
#include "support/files.h"
#include "support/small_corpus.h"

namespace espalier::test {
namespace {

class Starting : public testing::Test {
 protected:
  static double accuracy(const Parser& parser, const std::vector<Record>& gold) {
    Tally tally;
    for (const Record& record : gold) {
      tally.add(same_meaning(parser.parse(record.input).frame, record.frame));
    }
    return tally.percent();
  }

  TrainingOptions from_copy_of(const std::string& kind, int epochs,
                               const std::string& encoder = "birgat") {
    std::filesystem::copy(source_file("tests/pretrained/" + kind), folder.path());
    TrainingOptions options = tiny_training(out, epochs, encoder);
    options.pretrained = folder.path();
    return options;
  }

  void replace_in(const std::string& name, const std::string& from, const std::string& to) {
    std::string text = read_file(folder / name);
    folder.write(name, text.replace(text.find(from), from.size(), to));
  }

  Folder folder;
  Folder elsewhere;
  std::string out = elsewhere / "model";
  std::vector<Record> rows = small_corpus();
  TrainingObserver nobody;
};

class StartingEach : public Starting, public testing::WithParamInterface<std::string> {};

TEST_P(StartingEach, FromAPretrainedModelGivesOneFileThatBothBackEndsRead) {
  const std::map<std::string, std::string> kinds = {
      {"birgat", "bert"}, {"relanet", "electra"}, {"slclf", "roberta"}};
  train(rows, {}, from_copy_of(kinds.at(GetParam()), 30, GetParam()), nobody);
  std::filesystem::remove_all(folder.path());
  const Parser tuned(out, {.precision = Precision::fp32});
  const Parser plain(out, {.backend = Backend::tensor});
  EXPECT_GE(accuracy(tuned, rows), 75);
  for (const Record& row : rows) {
    EXPECT_NEAR(tuned.parse(row.input).confidence, plain.parse(row.input).confidence, 1e-2);
  }
}

TEST_P(StartingEach, FromAnEarlierModelLearnsANewDomainFromAFewRowsAndKeepsTheOld) {
  TrainingOptions first = tiny_training(folder / "first", 30, GetParam());
  first.settings.emplace_back("keep_rows=60");
  train(rows, {}, first, nobody);
  std::vector<Record> few;
  for (const std::string dish : {"rice", "soup", "fish", "pasta", "beans", "tea"}) {
    few.push_back({"boil the " + dish,
                   parse_brackets("{ cooking [ boil ( dish = " + dish + " ) ( heat = high ) ] }")});
  }
  train(few, {}, {.out = out, .init = first.out, .epochs = 30}, nobody);
  EXPECT_EQ(accuracy(Parser(out), few), 100);
  EXPECT_GE(accuracy(Parser(out), rows), accuracy(Parser(first.out), rows) - 5);
}

TEST_P(StartingEach, InAnOntologyThatHasMovedEveryItemKnowsAllThatItDid) {
  const TrainingOptions first = tiny_training(folder / "first", 30, GetParam());
  train(rows, {}, first, nobody);
  // Each run fits a confidence of its own, so the weights' own probabilities are compared.
  const auto uncalibrated = [&](const std::filesystem::path& path) {
    TensorFile file = TensorFile::load(path);
    file.metadata["calibration"] = "{}";
    file.save(path);
    return Parser(path);
  };
  const Parser earlier = uncalibrated(first.out);
  Ontology moved = earlier.ontology();
  std::ranges::reverse(moved.domains);
  std::ranges::reverse(moved.domains.back().intents);
  train(
      {rows[0]}, {},
      {.out = out, .ontology = moved, .settings = {"init_rate=0"}, .init = first.out, .epochs = 1},
      nobody);
  const Parser later = uncalibrated(out);
  for (const Record& row : rows) {
    EXPECT_NEAR(later.parse(row.input).confidence, earlier.parse(row.input).confidence, 0.05);
  }
  EXPECT_NEAR(accuracy(later, rows), accuracy(earlier, rows), 2);
}

INSTANTIATE_TEST_SUITE_P(, StartingEach, testing::Values("birgat", "relanet", "slclf"),
                         [](const auto& encoder) { return encoder.param; });

TEST_F(Starting, FromAnEarlierModelCalibratesAfreshAndTakesNoRowThatIsLeftOut) {
  const TrainingOptions first = tiny_training(folder / "first", 2);
  train(rows, rows, first, nobody);
  const ModelInfo earlier = ModelInfo::read(TensorFile::load(first.out));
  ASSERT_NE(earlier.calibrations, Calibrations{});
  const Record bad{"honk", {{{"car", {{"honk", {{"how", "twice", {}, Offsets{0, 9}}}}}}}}};
  train({rows[0], bad}, {}, {.out = out, .init = first.out, .epochs = 1}, nobody);
  const ModelInfo later = ModelInfo::read(TensorFile::load(out));
  EXPECT_NE(later.calibrations, earlier.calibrations);
  EXPECT_NE(later.calibrations, Calibrations{});
  EXPECT_EQ(later.ontology, earlier.ontology);

  TensorFile penalised = TensorFile::load(first.out);
  penalised.metadata["stop_penalty"] = "-2";
  penalised.save(first.out);
  train(rows, {}, {.out = out, .init = first.out, .epochs = 2}, nobody);
  EXPECT_EQ(ModelInfo::read(TensorFile::load(out)).stop_penalty, -2);

  for (const char* size : {"width=64", "pretrained_layers=0"}) {
    EXPECT_THAT(
        [&] { train(rows, {}, {.out = out, .settings = {size}, .init = first.out}, nobody); },
        refuses<Error>("--set cannot change"));
  }
}

TEST_F(Starting, WithATaggerOfAnotherSizeKeepsTheRest) {
  TrainingOptions first = tiny_training(folder / "first", 2);
  first.settings.emplace_back("compose=0.3");
  train(rows, {}, first, nobody);
  train(
      rows, {},
      {.out = out, .settings = {"boundary_width=6", "init_rate=0"}, .init = first.out, .epochs = 1},
      nobody);
  const StoredTensors later = TensorFile::load(out).tensors;
  EXPECT_EQ(later.at("boundaries.embedding.weight").shape.at(1), 6);
  EXPECT_TRUE(later.at("decoder.gate.weight").bytes.view() ==
              TensorFile::load(first.out).tensors.at("decoder.gate.weight").bytes.view());
}

TEST_F(Starting, FromWordVectorsAloneStoresNoLayer) {
  TrainingOptions options = from_copy_of("bert", 1);
  options.settings.emplace_back("pretrained_layers=0");
  train(rows, {}, options, nobody);
  std::string names;
  for (const auto& [name, stored_tensor] : TensorFile::load(out).tensors) {
    names += name + ' ';
  }
  EXPECT_THAT(names, testing::HasSubstr("subwords"));
  EXPECT_THAT(names, testing::Not(testing::HasSubstr("attention_norm")));
}

TEST_F(Starting, FromAModelsPretrainedPartTakesThatAndNoMore) {
  train(rows, {}, from_copy_of("bert", 1), nobody);
  const StoredTensors first = TensorFile::load(out).tensors;
  TrainingOptions second = tiny_training(folder / "second", 1);
  second.pretrained = out;
  second.settings.insert(second.settings.end(),
                         {"width=16", "pretrained_layers=1", "pretrained_rate=0"});
  train(rows, {}, second, nobody);
  const StoredTensors later = TensorFile::load(second.out).tensors;
  for (const char* name : {"pretrained.subwords", "pretrained.layer0.expand.weight"}) {
    EXPECT_TRUE(later.at(name).bytes.view() == first.at(name).bytes.view()) << name;
  }
  EXPECT_FALSE(later.contains("pretrained.layer1.expand.weight"));

  second.pretrained = Parser::bundled_model("car-zh");
  EXPECT_THAT([&] { train(rows, {}, second, nobody); }, refuses<Error>("no pretrained part"));
}

TEST_F(Starting, FromAFolderThatCannotBeRunNamesTheFileAndTheCause) {
  const TrainingOptions options = from_copy_of("bert", 1);
  const auto start = [&] { train(rows, {}, options, nobody); };
  replace_in("config.json", "\"intermediate_size\": 24", "\"intermediate_size\": 25");
  EXPECT_THAT(start, refuses<Error>("model.safetensors", "does not fit config.json"));
  folder.write("model.safetensors", "version https://git-lfs.github.com/spec/v1");
  EXPECT_THAT(start, refuses<Error>("model.safetensors", "git lfs pull"));
  std::filesystem::remove(folder / "model.safetensors");
  EXPECT_THAT(start, refuses<Error>("has no model.safetensors"));
  std::filesystem::remove(folder / "tokenizer.json");
  EXPECT_THAT(start, refuses<Error>("has no tokenizer.json"));
  replace_in("config.json", "\"bert\"", "\"gpt2\"");
  EXPECT_THAT(start, refuses<Error>("config.json", "\"gpt2\""));
  std::filesystem::remove_all(folder.path());
  EXPECT_THAT(start, refuses<Error>("is not a folder"));
}

}  // namespace
}  // namespace espalier::test
