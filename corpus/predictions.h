#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "corpus/record.h"
#include "espalier/error.h"

namespace espalier {

/// A system's frame for each gold row, or nothing where it failed.
using Predictions = std::vector<std::optional<Frame>>;

/// Reads one record or error record for each of `gold`.
/// Throws Error if a line is neither, or if the inputs or the counts differ.
ESPALIER_API Predictions read_predictions(const std::filesystem::path& path,
                                          const std::vector<Record>& gold);

}  // namespace espalier
