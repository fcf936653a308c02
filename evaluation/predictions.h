#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "espalier/error.h"
#include "records/record.h"

namespace espalier {

/// A system's answer for one gold row.
struct Prediction {
  /// Nothing where the system failed.
  std::optional<Frame> frame = std::nullopt;
  std::optional<double> confidence = std::nullopt;
  /// The frame is only the parts of something that was no tree, so it cannot be right.
  bool malformed = false;
};

using Predictions = std::vector<Prediction>;

/// Reads one record or error record for each of `gold`.
/// Throws Error if a line is neither, or if the inputs or the counts differ.
Predictions read_predictions(const std::filesystem::path& path, const std::vector<Record>& gold);

}  // namespace espalier
