#include "evaluation/comparison.h"

#include <gmock/gmock.h>

#include "evaluation/folds.h"
#include "grammar/brackets.h"
#include "support/errors.h"
#include "support/files.h"
#include "support/program.h"
#include "support/small_corpus.h"

namespace espalier::test {
namespace {

/// Of a system that is right wherever `marks` has a +.
Evaluation marked(const std::string& marks) {
  const Frame frame = parse_brackets("{ home [ open ] }");
  Predictions predictions;
  predictions.reserve(marks.size());
  for (const char mark : marks) {
    predictions.push_back({mark == '+' ? frame : Frame()});
  }
  return evaluate(std::vector<Record>(marks.size(), {"open", frame}), predictions, nullptr);
}

TEST(SamplingError, IsHalfOfWilsonsInterval) {
  // Newcombe (1998) gives 0.2553 to 0.3662 for the first, and 0 to 0.1611 for the second.
  EXPECT_NEAR((Tally{81, 263}.margin()), (36.62 - 25.53) / 2, 0.01);
  EXPECT_NEAR((Tally{0, 20}.margin()), 16.11 / 2, 0.01);
}

TEST(Comparing, CountsOnlyTheRowsOnWhichTwoSystemsDiffer) {
  const Comparison comparison(marked("++++++++-++++++-----"), marked("--------+++++++-----"));
  EXPECT_EQ(comparison.gained.size(), 8);
  EXPECT_EQ(comparison.lost.at(0).row, 8);
  EXPECT_DOUBLE_EQ(comparison.difference(), 35);
  // Of the 512 ways to split nine rows, 20 are as uneven.
  EXPECT_NEAR(comparison.p_value(), 20.0 / 512, 1e-12);
  EXPECT_DOUBLE_EQ(Comparison(marked("+-"), marked("+-")).p_value(), 1);
}

TEST(Folds, ShareOutEachIntentAndKeepEqualTextsTogether) {
  std::vector<Record> rows;
  rows.reserve(13);
  for (int number = 0; number < 12; ++number) {
    rows.push_back({std::to_string(number),
                    parse_brackets(number < 3 ? "{ home [ rare ] }" : "{ home [ usual ] }")});
  }
  rows.push_back(rows.back());
  const std::vector<int> folds = assign_folds(rows, 3, 1);
  EXPECT_THAT(std::span(folds).first(3), testing::UnorderedElementsAre(0, 1, 2));
  EXPECT_EQ(folds[11], folds[12]);
  EXPECT_THAT([&] { assign_folds(rows, 13, 1); }, refuses<Error>("the data has 12"));
}

TEST(EvalCommand, ComparesWithOtherPredictionsAndWritesTheChanges) {
  const Folder folder;
  const Finished run = shell(folder.path(), R"(
    printf 'on: a\non: b\noff: c\n' > gold.rows
    printf 'on: a\noff: b\noff: c\n' | "$espalier" convert - > new.jsonl
    printf 'off: a\non: b\non: c\n' | "$espalier" convert - > old.jsonl
    "$espalier" eval gold.rows --predictions new.jsonl --against-predictions old.jsonl \
        --changes changes.jsonl --json && cat changes.jsonl)");
  const std::vector<Json> lines = run.records();
  ASSERT_EQ(lines.size(), 4) << run.err;
  EXPECT_EQ(lines[0]["against"]["difference"], 33.33);
  EXPECT_EQ(lines[1]["input"], "b");
  EXPECT_EQ(lines[1]["change"], "lost");
  EXPECT_EQ(lines[3]["change"], "gained");
}

TEST(EvalCommand, FindsNoDifferenceBetweenAModelAndItsOwnParses) {
  const Folder folder;
  const Finished run = shell(folder.path(), R"rows(
    echo 'control_opening: [pop](act) the [trunk](target)' > gold.rows
    "$espalier" parse --text 'pop the trunk' > own.jsonl
    "$espalier" eval gold.rows --against-predictions own.jsonl --json)rows");
  EXPECT_EQ(run.records().at(0)["all"]["exact"], 100) << run.err;
  EXPECT_EQ(run.records().at(0)["against"]["exact"], 100);
}

TEST(EvalCommand, CrossValidatesWithoutTrainingOnTheRowThatItScores) {
  const Folder folder;
  std::vector<Record> records = small_corpus();
  records.push_back({"honk", parse_brackets("{ car [ honk ] }")});
  std::string rows;
  for (const Record& row : records) {
    rows += print_json(write_record(row)) + '\n';
  }
  const Finished run = espalier({"eval", folder.write("rows.jsonl", rows), "--folds", "3", "--json",
                                 "--threads", "1", "--epochs", "25", "--set", "width=32",
                                 "layers=1", "affixes=64", "pairs=64", "made_speech=0"});
  const Json scores = run.records().at(0);
  EXPECT_EQ(scores["folds"].size(), 3);
  EXPECT_EQ(scores["all"]["n"], 61);
  EXPECT_GT(scores["all"]["exact"], 50);
  EXPECT_EQ(scores["domains"]["car"]["exact"], 0);
}

}  // namespace
}  // namespace espalier::test
