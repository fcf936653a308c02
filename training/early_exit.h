#pragma once

#include <functional>
#include <optional>

#include "training/judged_rows.h"

namespace espalier {

/// On fewer rows, what an exit costs cannot be told from chance.
inline constexpr std::size_t fewest_rows_to_choose_an_exit = 500;

struct ChosenExit {
  EarlyExit exit;
  /// Of the rows that it was chosen on, those that leave early.
  std::size_t drafted;
};

/// The lowest threshold at which drafts give as many right frames as the search does, and no more
/// wrong actions at a high confidence, each to within a small share of the rows. `searched` are the
/// rows with no exit, and `judge_at` gives the same rows with that threshold.
std::optional<ChosenExit> choose_early_exit(
    std::span<const JudgedRow> searched, const Calibrations& of_searches,
    const std::function<std::vector<JudgedRow>(double)>& judge_at);

}  // namespace espalier
