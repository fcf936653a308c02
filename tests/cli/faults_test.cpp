// What the machine or the user can do to a running command.

#include <gmock/gmock.h>

#include "io/file.h"
#include "support/files.h"
#include "support/program.h"

namespace espalier::test {
namespace {

using testing::HasSubstr;
using testing::UnorderedElementsAre;

class Faults : public testing::Test {
 protected:
  Faults() { folder.write("rows", read_file(source_file("tests/stored/1/rows.jsonl"))); }

  /// `train` in a script stands for a short run, and `await` waits for a file.
  Finished run(const std::string& script) const {
    return shell(folder.path(), R"(set -m
        train=("$espalier" train --train rows --dev rows --epochs 40 --threads 1 --device cpu
               --set width=16 layers=1 affixes=64 pairs=64 --checkpoint-seconds 0)
        await() { until [[ -e $1 ]] || ! kill -0 $!; do sleep 0.002; done; }
        )" + script);
  }

  std::vector<std::string> files() const {
    std::vector<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(folder.path())) {
      names.push_back(entry.path().filename());
    }
    return names;
  }

  Folder folder;
};

TEST_F(Faults, KilledTrainingLeavesTheOldModelAndResumesToTheSameBytes) {
  const Finished result = run(R"(
      "${train[@]}" --out unbroken
      echo old > model
      for signal in KILL INT KILL TERM; do
        "${train[@]}" --out model --resume &
        await model.checkpoint
        ln model.checkpoint seen
        while [[ model.checkpoint -ef seen ]] && kill -0 $!; do sleep 0.002; done
        kill -$signal $!
        wait $!
        echo $? $(cat model)
        rm seen
      done
      "${train[@]}" --out model --resume && cmp model unbroken)");
  EXPECT_EQ(result.out, "137 old\n130 old\n137 old\n143 old\n");
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_THAT(result.err, HasSubstr("the same command with --resume goes on"));
  EXPECT_THAT(files(), testing::IsSupersetOf({"model", "unbroken"}));
}

TEST_F(Faults, AFullDiskEndsWithItsCauseAndKeepsWhatWasThere) {
  folder.write("out", "precious");
  for (const char* command : {R"("${train[@]}" --out out)", R"("$espalier" parse rows -o out)",
                              R"("$espalier" eval rows --report out)"}) {
    const Finished result = run(std::string("ulimit -f 2; ") + command);
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.err, HasSubstr("File too large"));
  }
  EXPECT_EQ(read_file(folder / "out"), "precious");
  EXPECT_THAT(files(), UnorderedElementsAre("rows", "out"));
  for (const char* command : {"convert rows", "validate rows", "ontology export --to gbnf"}) {
    EXPECT_THAT(run(std::string("$espalier ") + command + " >/dev/full; echo $? >&2").err,
                testing::EndsWith("No space left on device\n2\n"));
  }
}

TEST_F(Faults, AnUnwritablePathOrAnInputIsRefusedBeforeTraining) {
  std::filesystem::create_directory(folder / "taken.checkpoint");
  folder.write("start", "precious");
  for (const auto& [flags, cause] : std::vector<std::pair<std::string, std::string>>{
           {"--out absent/model", "No such file"},
           {"--out rows/model", "Not a directory"},
           {"--out taken", "Is a directory"},
           {"--out " + std::string(250, 'x'), "too long"},
           {"--out ./rows", "also an input"},
           {"--out start --init start", "also an input"}}) {
    const Finished result = run(R"("${train[@]}" )" + flags);
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.err, testing::AllOf(HasSubstr(cause), testing::Not(HasSubstr("training"))));
  }
  EXPECT_THAT(run("$espalier parse rows >> rows").err, HasSubstr("also an input"));
}

TEST_F(Faults, AClosedPipeOrCtrlCEndsParsingQuietlyAndLeavesNoFile) {
  const Finished closed = run(R"(yes "" | "$espalier" parse | head -n 1; echo ${PIPESTATUS[1]})");
  EXPECT_THAT(closed.out, testing::EndsWith("\n141\n"));
  EXPECT_EQ(closed.err, "");
  const Finished interrupted = run(R"(mkfifo pipe
      "$espalier" parse pipe -o out &
      exec 3>pipe
      kill -INT $!
      wait $!)");
  EXPECT_EQ(interrupted.status, 130);
  EXPECT_THAT(files(), UnorderedElementsAre("rows", "pipe"));
}

TEST_F(Faults, AGigabyteLineIsRefusedInAGigabyteOfMemory) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "AddressSanitizer reserves terabytes";
#endif
  for (const char* command :
       {"parse --threads 2 --device cpu line", "validate line", "convert line",
        "convert --input-format rasa line", "parse --threads 2 --device cpu --column a line",
        "ontology check line"}) {
    const Finished result =
        run(std::string(R"(truncate -s 1G line; ulimit -d 1000000; "$espalier" )") + command);
    EXPECT_THAT(result.out + result.err, HasSubstr("than the limit of")) << command;
    EXPECT_THAT(result.status, testing::AnyOf(1, 2)) << command;
  }
}

TEST_F(Faults, AFilesNameSteersNoTerminal) {
  const Finished result = espalier({"parse", folder / "\x1b[31m\u2028"});
  EXPECT_THAT(result.err, HasSubstr(R"(\u001b[31m\u2028: No such file)"));
}

}  // namespace
}  // namespace espalier::test
