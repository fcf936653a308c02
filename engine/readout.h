#pragma once

#include "engine/batch_search.h"
#include "records/calibration.h"

// From the walks that a search has found to what its caller gets.
namespace espalier {

/// What a model chooses when no grammar holds it. The frame may be invalid, and has no confidences.
struct FirstChoice {
  /// An intent that is there only to hold slots that had none has no name.
  Frame frame;
  /// The choices spell no tree at all.
  bool malformed = false;
};

/// Times count from `clock` unless the request has a `now`.
FirstChoice read_first_choice(const PreparedRequest& request, const Found& found, const Now& clock);

/// Reads out frames with their calibrated confidences.
struct Readout {
  Calibration of_frames;
  Calibration of_intents;

  Parse operator()(const PreparedRequest& request, const Found& found, const Now& clock) const;
};

}  // namespace espalier
