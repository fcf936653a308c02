#include "training/early_exit.h"

#include <algorithm>

namespace espalier {
namespace {

/// The share of the rows by which each kind of mistake may grow.
constexpr double tolerance = 0.001;

/// The wrong frames, and the wrong actions at a confidence of 0.5 and of 0.9.
using MistakeCounts = std::array<double, 3>;

MistakeCounts count_mistakes(std::span<const JudgedRow> rows, const Calibrations& of_searches,
                             const Calibrations& of_drafts) {
  MistakeCounts counts = {};
  for (const JudgedRow& row : rows) {
    if (!row.frame.right) {
      const double acted_on =
          row.is_empty ? 0 : row.confidence(row.is_drafted ? of_drafts : of_searches);
      counts[0] += 1;
      counts[1] += acted_on >= 0.5 ? 1 : 0;
      counts[2] += acted_on >= 0.9 ? 1 : 0;
    }
  }
  return counts;
}

}  // namespace

std::optional<ChosenExit> choose_early_exit(
    std::span<const JudgedRow> searched, const Calibrations& of_searches,
    const std::function<std::vector<JudgedRow>(double)>& judge_at) {
  if (searched.size() < fewest_rows_to_choose_an_exit) {
    return std::nullopt;
  }
  const MistakeCounts without = count_mistakes(searched, of_searches, {});
  const auto is_no_worse = [&](double with, double before) {
    return with <= before + (tolerance * static_cast<double>(searched.size()));
  };
  for (const double threshold : {0.5, 0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.9, 0.93, 0.96, 0.98}) {
    const std::vector<JudgedRow> rows = judge_at(threshold);
    std::vector<JudgedRow> drafted;
    std::ranges::copy_if(rows, std::back_inserter(drafted), &JudgedRow::is_drafted);
    const Calibrations fitted = fit_calibrations(drafted);
    // Drafts may be made a little less sure than they deserve, in log-odds.
    for (const double caution : {0.0, 0.1, 0.2, 0.3, 0.4, 0.5}) {
      Calibrations of_drafts = fitted;
      of_drafts.frames.shift -= caution;
      if (!drafted.empty() &&
          std::ranges::equal(count_mistakes(rows, of_searches, of_drafts), without, is_no_worse)) {
        return ChosenExit{{threshold, of_drafts}, drafted.size()};
      }
    }
  }
  return std::nullopt;
}

}  // namespace espalier
