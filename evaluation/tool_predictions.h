#pragma once

#include "evaluation/predictions.h"
#include "io/json.h"

namespace espalier {

/// The prediction that the tool calls in `row` make for `gold`. Calls have no offsets, and typed
/// arguments no words, so an argument that means what a gold slot does becomes that slot. A call
/// that cannot be read makes the prediction malformed.
Prediction read_tool_prediction(const Json& row, const Record& gold,
                                const PredictionContext& context);

}  // namespace espalier
