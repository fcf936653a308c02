#include "training/early_exit.h"

#include <gmock/gmock.h>

namespace espalier::test {
namespace {

/// So many rows, all right but the first `wrong`. The search doubts those, and the drafts do not.
std::vector<JudgedRow> judged_rows(int count, int wrong, bool drafted) {
  std::vector<JudgedRow> rows;
  rows.reserve(count);
  for (int row = 0; row < count; ++row) {
    const bool right = row >= wrong;
    rows.push_back({.frame = {right || drafted ? 0.99 : 0.3, right}, .is_drafted = drafted});
  }
  return rows;
}

TEST(EarlyExit, HasTheLowestThresholdThatLosesNoFrames) {
  const auto judge_at = [](double threshold) {
    return judged_rows(600, threshold < 0.8 ? 1 : 0, true);
  };
  const auto chosen = choose_early_exit(judged_rows(600, 0, false), {}, judge_at);
  EXPECT_EQ(chosen.value_or(ChosenExit{}).exit.threshold, 0.8);
}

TEST(EarlyExit, IsRefusedIfItIsSureOfWhatTheSearchDoubtsOrHasTooFewRows) {
  EXPECT_FALSE(choose_early_exit(judged_rows(600, 9, false), {},
                                 [](double) { return judged_rows(600, 9, true); }));
  EXPECT_FALSE(choose_early_exit(judged_rows(400, 0, false), {},
                                 [](double) { return judged_rows(400, 0, true); }));
}

}  // namespace
}  // namespace espalier::test
