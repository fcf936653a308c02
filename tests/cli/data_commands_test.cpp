// The commands other than `parse`, run as a user runs them.

#include <gmock/gmock.h>

#include "io/file.h"
#include "support/files.h"
#include "support/program.h"
#include "support/small_corpus.h"

namespace espalier::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

const std::string car_ontology = source_file("examples/car/car.onto");

std::string as_lines(const std::vector<Record>& records) {
  std::string text;
  for (const Record& record : records) {
    text += print_json(write_record(record)) + '\n';
  }
  return text;
}

TEST(Commands, GoFromDataToAModelAndItsScore) {
  const Folder folder;
  const std::string data = folder.write("rows.jsonl", as_lines(small_corpus()));
  const std::string ontology =
      folder.write("home.onto", espalier({"ontology", "induce", data}).out);
  EXPECT_EQ(espalier({"ontology", "check", ontology}).out,
            "valid: 2 domains, 3 intents, 4 slots, 1 list\n");
  EXPECT_EQ(espalier({"validate", data, "--ontology", ontology}).out, "60 valid, 0 invalid\n");

  const std::string model = folder / "home.safetensors";
  const Finished training =
      espalier({"train", "--train", data, "--dev", data, "--ontology", ontology, "--out", model,
                "--epochs", "30", "--threads", "1", "--set", "width=32", "--set", "layers=1"});
  ASSERT_EQ(training.status, 0) << training.err;
  EXPECT_EQ(training.out, "");
  EXPECT_THAT(training.err, HasSubstr("100.00% of dev"));

  EXPECT_EQ(espalier({"ontology", "show", "--model", model}).out, read_file(ontology));
  EXPECT_THAT(espalier({"info", "--model", model}).out,
              AllOf(HasSubstr("width=32"), HasSubstr("home, music")));
  EXPECT_EQ(espalier({"eval", data, "--model", model, "--json"}).records().at(0)["all"],
            (Json{{"n", 60}, {"right", 100}, {"exact", 100}}));
  EXPECT_EQ(
      espalier({"parse", data, "--model", model, "--format", "brackets", "--backend", "tensor"})
          .out,
      espalier({"parse", data, "--model", model, "--format", "brackets"}).out);
}

TEST(Commands, EvalWithoutTheGrammarCountsInvalidFramesAndScoresFlatRows) {
  const Folder folder;
  const std::string known = "to O\nnew B-city\nyork I-city\nfly\n\nat O\nnoon B-time\nwake\n\n";
  const std::string model = folder / "model";
  ASSERT_EQ(espalier({"train", "--train", folder.write("train.txt", known + known), "--encoder",
                      "slclf", "--out", model, "--epochs", "40", "--set", "width=32", "lstm=false"})
                .status,
            0);
  // The model knows "york" only as the inside of a value.
  const std::string data = folder.write("rows.txt", known + "to O\nyork B-city\nfly\n");
  const Json bound = espalier({"eval", data, "--model", model, "--json"}).records().at(0);
  EXPECT_EQ(bound["flat"]["n"], 3);
  EXPECT_FALSE(bound.contains("invalid"));
  const Json free =
      espalier({"eval", data, "--model", model, "--json", "--unconstrained"}).records().at(0);
  EXPECT_EQ(free["invalid"]["n"], 1);
  EXPECT_EQ(espalier({"eval", data, "--unconstrained", "--beam", "3"}).status, 2);
}

TEST(Commands, NoFileOfABioFolderIsOverwritten) {
  const Folder folder;
  folder.write("seq.in", "hi");
  folder.write("seq.out", "O");
  const std::string label = folder.write("label", "greet");
  EXPECT_THAT(espalier({"eval", folder.path(), "--errors", label}).err, HasSubstr("also an input"));
  EXPECT_THAT(espalier({"train", "--train", folder / "seq.in", "--out", label}).err,
              HasSubstr("also an input"));
  EXPECT_EQ(read_file(label), "greet");
}

TEST(Commands, EvalScoresPredictionsAndWritesTheWrongOnes) {
  const Folder folder;
  std::vector<Record> rows = small_corpus();
  rows.resize(5);  // Three of one intent, one of two, and one out of scope.
  const std::string gold = folder.write("gold.jsonl", as_lines(rows));
  rows[0].frame = {};
  rows.pop_back();
  const std::string failed = R"({"input": "who", "line": 5, "code": "x", "error": "x"})";

  const Finished run =
      espalier({"eval", gold, "--predictions", "-", "--json", "--errors", folder / "wrong"},
               as_lines(rows) + failed);
  const Json scores = run.records().at(0);
  EXPECT_EQ(scores["all"], (Json{{"n", 5}, {"right", 60}, {"exact", 60}}));
  EXPECT_EQ(scores["intents=0"], (Json{{"n", 1}, {"right", 0}, {"exact", 0}}));
  EXPECT_EQ(scores["intents=1"], (Json{{"n", 3}, {"right", 66.67}, {"exact", 66.67}}));
  EXPECT_EQ(scores["intents=2"], (Json{{"n", 1}, {"right", 100}, {"exact", 100}}));
  EXPECT_THAT(Finished{.out = read_file(folder / "wrong")}.lines(),
              ElementsAre(HasSubstr("gold.jsonl:1"), HasSubstr("gold.jsonl:5")));

  EXPECT_THAT(espalier({"eval", gold, "--predictions", "-"}, as_lines(rows)).err,
              HasSubstr("4 predictions for 5 gold rows"));
  std::swap(rows[0], rows[1]);
  EXPECT_THAT(espalier({"eval", gold, "--predictions", "-"}, as_lines(rows) + failed).err,
              HasSubstr("<stdin>:1: this is for"));
}

TEST(Commands, ConvertWritesRecordsAndReportsWhatItCannot) {
  const Finished run = espalier(
      {"convert", "-"}, "timer\tstop it\t[IN:PAUSE_TIMER stop [SL:NAME it ] ]\ntimer\tbroken\n");
  EXPECT_EQ(
      run.out,
      R"({"input":"stop it","semantics":[{"domain":"timer","intents":[{"intent":"pause timer","slots":[)"
      R"({"name":"name","value":"it","start":5,"end":7}]}]}]})"
      "\n");
  EXPECT_THAT(run.err, HasSubstr("<stdin>:2: expected a domain, an utterance and a parse"));
  EXPECT_EQ(run.status, 1);
}

TEST(Commands, ConvertPrintsARequestOnceInEachSplit) {
  const auto row_of = [](const std::string& split) {
    return R"({"input":"stop","semantics":[],"partition":")" + split + "\"}\n";
  };
  const std::string rows = row_of("test") + row_of("train") + row_of("test") + row_of("train");
  EXPECT_EQ(espalier({"convert", "-", "--distinct"}, rows).out, row_of("train") + row_of("test"));
}

TEST(Commands, ARasaSynonymThatNoExampleSaysIsParsedToItsValue) {
  const Folder folder;
  const std::string data = folder.write("nlu.yml", R"(nlu:
- intent: go
  examples: |
    - go to [Oslo](city)
    - go to [Rome](city)
    - go to [Bern](city)
    - go to [Gotham](city:New York City)
- synonym: New York City
  examples: |
    - NYC)");
  ASSERT_EQ(espalier({"train", "--train", data, "--out", folder / "model", "--epochs", "40",
                      "--compose", "0", "--threads", "1", "--set", "width=32", "layers=1"})
                .status,
            0);
  const Json record =
      espalier({"parse", "--model", folder / "model", "--text", "go to NYC"}).records().at(0);
  EXPECT_THAT(record["semantics"][0]["intents"][0]["slots"].dump(),
              testing::StartsWith(
                  R"([{"name":"city","value":"New York City","raw":"NYC","start":6,"end":9,)"));
  const std::string test =
      folder.write("test.yml", "nlu:\n- intent: go\n  examples: '- go to [NYC](city)'");
  EXPECT_EQ(espalier({"eval", test, "--model", folder / "model", "--json"})
                .records()
                .at(0)["all"]["exact"],
            100);
}

TEST(Commands, TheCarExampleIsValid) {
  EXPECT_EQ(espalier({"validate", source_file("examples/car/train.jsonl"),
                      source_file("examples/car/dev.jsonl"), "--ontology", car_ontology})
                .out,
            "5500 valid, 0 invalid\n");
}

TEST(Commands, OntologyCheckNamesTheFileAndTheCause) {
  const Folder folder;
  const Finished run =
      espalier({"ontology", "check",
                folder.write("a.onto", "values v { } domain d { intent i { s: v required } }")});
  EXPECT_EQ(run.status, 2);
  EXPECT_THAT(run.err, AllOf(HasSubstr("a.onto"), HasSubstr("its list is empty")));
}

TEST(Commands, PluginsListsPresetsAndOptions) {
  EXPECT_THAT(espalier({"plugins", "--plugin", mock_encoder()}).out,
              AllOf(HasSubstr("birgat:"), HasSubstr("--preset paper"), HasSubstr("graph=rgat"),
                    HasSubstr("mock:")));
}

TEST(Commands, EachHelpHasAnExample) {
  const std::vector<std::vector<std::string>> commands = {{},
                                                          {"parse"},
                                                          {"validate"},
                                                          {"train"},
                                                          {"eval"},
                                                          {"convert"},
                                                          {"ontology"},
                                                          {"ontology", "induce"},
                                                          {"ontology", "check"},
                                                          {"ontology", "show"},
                                                          {"ontology", "export"},
                                                          {"plugins"},
                                                          {"plugins", "check"},
                                                          {"info"}};
  for (std::vector<std::string> arguments : commands) {
    const std::string example = "Example:\n  espalier " + (arguments.empty() ? "" : arguments[0]);
    arguments.emplace_back("--help");
    const Finished run = espalier(arguments);
    EXPECT_EQ(run.status, 0);
    EXPECT_THAT(run.out, HasSubstr(example));
  }
}

TEST(Train, StoresWhatItsFlagsSet) {
  const Folder folder;
  ASSERT_EQ(espalier({"train", "--train", source_file("tests/stored/1/rows.jsonl"), "--out",
                      folder / "model", "--epochs", "1", "--threads", "1", "--compose", "0",
                      "--set", "width=16"})
                .status,
            0);
  EXPECT_THAT(espalier({"info", "--model", folder / "model"}).out, HasSubstr(" compose=0 "));
}

}  // namespace
}  // namespace espalier::test
