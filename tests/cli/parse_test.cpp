// `espalier parse`, run as a user runs it.

#include <gmock/gmock.h>
#include <cstdlib>
#include <numeric>

#include "grammar/brackets.h"
#include "io/file.h"
#include "io/strings.h"
#include "kernels/instruction_sets.h"
#include "support/files.h"
#include "support/program.h"

namespace espalier::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

const std::string demo = "turn on the radio and the fan, then take me to the airport";

TEST(ParseCommand, TheReadmesFirstCommandGivesTheRightTree) {
  const Finished run = espalier({"parse", "--text", demo, "--format", "brackets"});
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ(run.err, "");
  EXPECT_THAT(run.out,
              testing::StartsWith(
                  "{ car [ switch_device ( act = on ) ( target = radio ) ] [ "
                  "switch_device ( act = on ) ( target = fan ) ] } "
                  "{ navigation [ get directions ( destination = the airport [ get location"));
}

TEST(ParseCommand, WritesRecordsWhenNotOnATerminal) {
  const Json record = espalier({"parse", "--text", "turn on the fan"}).records().at(0);
  EXPECT_EQ(record["input"], "turn on the fan");
  EXPECT_GT(record["confidence"], 0.5);
  const Json& intent = record["semantics"][0]["intents"][0];
  EXPECT_GE(intent["confidence"], record["confidence"]);
  Json slots = intent["slots"];
  for (Json& slot : slots) {
    EXPECT_GE(slot["confidence"], intent["confidence"]);
    slot.erase("confidence");
  }
  EXPECT_EQ(slots, Json::parse(R"([
      {"name": "act", "value": "on", "raw": "turn on", "start": 0, "end": 7, "match": "list"},
      {"name": "target", "value": "fan", "start": 12, "end": 15, "match": "span"}])"));
}

TEST(ParseCommand, DrawsATree) {
  EXPECT_THAT(espalier({"parse", "--format", "tree"}, "turn on the fan\n").lines(),
              ElementsAre(testing::StartsWith("turn on the fan  ("), "└─ car",
                          testing::StartsWith("   └─ switch_device  ("),
                          testing::StartsWith("      ├─ act = on  (said \"turn on\")  (list, "),
                          testing::StartsWith("      └─ target = fan  (span, ")));
}

TEST(ParseCommand, ABadLineGetsAnErrorRecordAndTheRestGoOn) {
  const Finished run =
      espalier({"parse"}, "play jazz\ncaf\xE9\n\n" + std::string(600, '!') + "\nstop the music");
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(run.err, HasSubstr("<stdin>:2: the text is not UTF-8"));
  const std::vector<Json> records = run.records();
  ASSERT_EQ(records.size(), 5);
  EXPECT_EQ(records[0]["semantics"][0]["domain"], "music");
  EXPECT_EQ(records[1], (Json{{"input", "caf\uFFFD"},
                              {"line", 2},
                              {"code", "invalid_utf8"},
                              {"error", "the text is not UTF-8: byte 4 is 0xE9"}}));
  EXPECT_EQ(records[2]["semantics"], Json::array());
  EXPECT_EQ(records[3]["code"], "too_many_tokens");
  EXPECT_EQ(records[4]["semantics"][0]["domain"], "music");
}

TEST(ParseCommand, AWindowsFileGivesWhatAPlainOneDoes) {
  EXPECT_EQ(espalier({"parse"}, "\uFEFFplay jazz\r\n\r\nopen the trunk").out,
            espalier({"parse"}, "play jazz\n\nopen the trunk\n").out);
}

TEST(ParseCommand, AwkwardTextGivesItsPlainFormsTreeAndSpansOfWholeCharacters) {
  const std::vector<std::pair<std::string, std::string>> forms = {
      {"is it raining in Orle\u0301ans", "is it raining in Orléans"},
      {"ＰＬＡＹ some ｆｕｎｋ", "play some funk"},
      {"how is the tra\uFB03c to the o\uFB03ce", "how is the traffic to the office"},
      {"tell Bo\u00A0that we’re “here”\u200B", "tell Bo that we're \"here\""},
      {"👨‍👩‍👦 set the temperature to －３．５",
       "👨‍👩‍👦 set the temperature to -3.5"},
      {R"(text Bo "]} ( a = b ) [SL:X ])", R"(TEXT bo "]} ( A = B ) [sl:x ])"},
      {" \t", ""}};
  const auto folded = [](const Frame& frame) {
    std::string text = fold(print_brackets(frame));
    std::erase_if(text, [](char byte) { return byte == '"' || byte == '\\'; });
    return text;
  };
  std::array<std::string, 2> files;
  for (const auto& [awkward, plain] : forms) {
    files[0] += awkward + '\n';
    files[1] += plain + '\n';
  }
  const Finished awkward = espalier({"parse"}, files[0]);
  const std::vector<Json> plain = espalier({"parse"}, files[1]).records();
  ASSERT_EQ(awkward.records().size(), forms.size());
  for (auto twin = plain.begin(); const Json& record : awkward.records()) {
    const Frame frame = read_semantics(record);
    EXPECT_EQ(folded(frame), folded(read_semantics(*twin)));
    EXPECT_EQ(record["confidence"], (*twin++)["confidence"]);
  }
  EXPECT_THAT(awkward.lines()[4],
              HasSubstr(R"("value":"-3.5","raw":"－３．５","start":29,"end":33)"));
  EXPECT_EQ(espalier({"validate"}, awkward.out).out, "7 valid, 0 invalid\n");
}

TEST(ParseCommand, ALineGetsOneAnswerAloneOrBesideALongOne) {
  const std::string beside =
      join(std::vector<std::string>(50, "play some loud jazz"), " ") + "\nopen the trunk\n";
  const std::string alone = espalier({"parse"}, "open the trunk").lines().at(0);
  for (const char* threads : {"1", "2"}) {
    EXPECT_EQ(espalier({"parse", "--threads", threads}, beside).lines().at(1), alone);
  }
}

TEST(ParseCommand, ATablesColumnIsParsedAndTheOthersAreKept) {
  const Json record =
      espalier({"parse", "--column", "said"}, "id;Said\r\n07;\"open the trunk\"\r\n")
          .records()
          .at(0);
  EXPECT_EQ(record["id"], "07");
  EXPECT_EQ(record["semantics"],
            espalier({"parse"}, "open the trunk").records().at(0)["semantics"]);
}

TEST(ParseCommand, JsonLinesKeepTheirOwnKeysAndLoseOldAnswers) {
  const Finished run = espalier(
      {"parse"},
      "\n"
      R"({"id": [7], "input": "play jazz", "truncated": true, "error": "mine", "line": "7"})"
      "\n"
      R"({"id": 8, "text": "x"})"
      "\nplay jazz\n");
  const std::vector<Json> records = run.records();
  ASSERT_EQ(records.size(), 4);
  EXPECT_EQ(records[1]["id"], Json::array({7}));
  EXPECT_EQ(records[1]["error"], "mine");
  EXPECT_EQ(records[1]["line"], "7");
  EXPECT_FALSE(records[1].contains("truncated"));
  EXPECT_EQ(records[2]["id"], 8);
  EXPECT_EQ(records[2]["code"], "invalid_record");
  EXPECT_EQ(records[3]["code"], "invalid_json");
}

TEST(ParseCommand, TheFormatIsDecidedOnceByFlagThenExtensionThenFirstLine) {
  const Folder folder;
  const std::string line = R"({"input": "play jazz"})";
  const auto input_of = [](const Finished& run) { return run.records().back()["input"]; };
  EXPECT_EQ(input_of(espalier({"parse", folder.write("a.txt", line), "--input-format", "jsonl"})),
            "play jazz");
  EXPECT_EQ(input_of(espalier({"parse", folder / "a.txt"})), line);
  EXPECT_EQ(input_of(espalier({"parse", folder.write("b", "hello\n" + line)})), line);
}

TEST(ParseCommand, EscapeCodesReachNoTerminalRaw) {
  for (const char* format : {"jsonl", "tree", "brackets"}) {
    const Finished run =
        espalier({"parse", "--format", format}, "text mom \x1b[31mhi\u009b\x7f there\n");
    EXPECT_EQ(run.status, 0);
    EXPECT_THAT(run.out,
                Not(testing::AnyOf(HasSubstr("\x1b"), HasSubstr("\u009b"), HasSubstr("\x7f"))))
        << format;
  }
}

TEST(ParseCommand, OutputIsInInputOrderAndTheSameOnOneThreadOrThree) {
  const std::string rows = source_file("examples/car/train.jsonl");
  const Finished alone = espalier({"parse", rows, "--threads", "1"});
  EXPECT_TRUE(alone.out == espalier({"parse", rows, "--threads", "3"}).out);
  const Folder folder;
  // eval refuses predictions whose inputs are not the gold's, row for row.
  EXPECT_EQ(espalier({"eval", rows, "--predictions", folder.write("out", alone.out)}).status, 0);
  EXPECT_EQ(espalier({"validate", folder / "out"}).out, "5000 valid, 0 invalid\n");
}

TEST(ParseCommand, EveryPrecisionAndInstructionSetGivesNearlyTheReferencesFrames) {
  const std::string rows = source_file("examples/car/dev.jsonl");
  const auto frames = [&](std::vector<std::string> flags) {
    flags.insert(flags.begin(), {"parse", rows, "--format", "brackets"});
    return espalier(flags).lines();
  };
  const std::vector<std::string> expected = frames({"--backend", "tensor", "--prune", "0"});
  ASSERT_EQ(expected.size(), 500);
  for (const std::string& name : cpu::instruction_sets()) {
    setenv("ESPALIER_ISA", name.c_str(), 1);
    EXPECT_THAT(espalier({"info"}).lines(), testing::Contains("cpu           " + name));
    for (const char* precision : {"fp32", "bf16", "int8"}) {
      const std::vector<std::string> found = frames({"--precision", precision});
      ASSERT_EQ(found.size(), expected.size());
      EXPECT_LE(std::inner_product(found.begin(), found.end(), expected.begin(), 0, std::plus{},
                                   std::not_equal_to{}),
                3)
          << name << ' ' << precision;
    }
  }
  unsetenv("ESPALIER_ISA");
}

TEST(ParseCommand, ALineOnAnOpenPipeIsAnswered) {
  for (const char* threads : {"1", "2"}) {
    Conversation program({"parse", "--format", "brackets", "--threads", threads});
    for (int turn = 0; turn < 20; ++turn) {
      EXPECT_THAT(program.ask("open the trunk"), HasSubstr("trunk"));
      EXPECT_EQ(program.ask(""), "{ }");
    }
  }
}

TEST(ParseCommand, AlternativesAndRejectedFramesAreRecordedAndValid) {
  const Finished run =
      espalier({"parse", "--text", "play some jazz", "--n-best", "3", "--min-confidence", "1"});
  const Json record = run.records().at(0);
  EXPECT_EQ(record["semantics"], Json::array());
  EXPECT_EQ(record["rejected"]["semantics"][0]["domain"], "music");
  EXPECT_EQ(record["alternatives"].size(), 2);
  EXPECT_EQ(espalier({"validate"}, run.out).status, 0);
}

TEST(ParseCommand, TheOutputFileIsWholeOrUntouched) {
  const Folder folder;
  const std::string input = folder.write("in.txt", "play jazz\n");
  const std::string output = folder.write("out", "precious");
  EXPECT_EQ(espalier({"parse", input, "-o", input}).status, 2);
  EXPECT_EQ(espalier({"parse", input, folder.path(), "-o", output}).status, 2);
  EXPECT_EQ(read_file(input), "play jazz\n");
  EXPECT_EQ(read_file(output), "precious");
  EXPECT_EQ(espalier({"parse", input, "-o", output}).status, 0);
  EXPECT_EQ(read_file(output), espalier({"parse", input}).out);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 2);
}

TEST(ParseCommand, ABadFileOrFlagGetsItsCauseAndStatusTwo) {
  const Folder folder;
  const std::vector<std::pair<std::vector<std::string>, std::string>> calls = {
      {{}, "subcommand is required"},
      {{"prase"}, "did you mean \"parse\""},
      {{"parse", "--baem", "3"}, "did you mean \"--beam\""},
      {{"parse", "--n-best", "0"}, "--n-best"},
      {{"parse", "--format", "xml"}, "--format"},
      {{"parse", "--min-confidence", "nan"}, "not a number"},
      {{"parse", "--ontology", ""}, "--ontology: the path is empty"},
      {{"parse", "-o", "/dev/stdin"}, "which is also an input"},
      {{"parse", "--device", "cuda"}, "cannot run on a GPU: "},
      {{"parse", "--precision", "int8", "--backend", "tensor"}, "computes only in fp32"},
      {{"parse", "--prune", "2"}, "--prune"},
      {{"parse", "--only", "musik"}, "did you mean \"music\""},
      {{"parse", folder / "absent.txt"}, "absent.txt: No such file"},
      {{"parse", "--model", folder.write("model", "not a model at all")}, "not a safetensors file"},
      {{"parse", "--ontology", folder.write("a.onto", "domain boat { intent sail }")},
       "not trained with the domain \"boat\""},
      {{"parse", "--plugin", folder / "absent.so"}, "cannot load the plugin"},
      {{"parse", "--text", "hi", "-o", "/dev/full"}, "No space left"},
  };
  for (const auto& [arguments, cause] : calls) {
    const Finished run = espalier(arguments);
    EXPECT_EQ(run.status, 2) << cause;
    EXPECT_EQ(run.out, "");
    EXPECT_THAT(run.err, HasSubstr(cause));
  }
}

}  // namespace
}  // namespace espalier::test
