#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "espalier/error.h"
#include "io/json.h"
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

/// What it takes to understand tool calls.
struct PredictionContext {
  Ontology ontology;
  /// For the gold rows that have none of their own. By default it is the clock.
  std::optional<std::string> now = std::nullopt;

  /// Where there is no ontology: the labels of `gold`, whose slots may be of any type.
  static Ontology labels_of(const std::vector<Record>& gold);
};

/// The prediction that the tool calls in `row` make for `gold`. Calls have no offsets, and typed
/// arguments no words, so an argument that means what a gold slot does becomes that slot. A call
/// that cannot be read makes the prediction malformed.
Prediction read_tool_prediction(const Json& row, const Record& gold,
                                const PredictionContext& context);

/// Reads one record, error record or line of tool calls for each of `gold`.
/// Throws Error if a line is none of those, or if the inputs or the counts differ.
Predictions read_predictions(const std::filesystem::path& path, const std::vector<Record>& gold,
                             const PredictionContext& context = {});

}  // namespace espalier
