#pragma once

#include <cstdint>
#include <string>

#include "model/model_info.h"

namespace espalier {

/// What settles a run of training, besides its model.
struct RunSettings {
  /// TrainingData's fingerprint.
  std::string data;
  double compose = 0;
  std::uint64_t seed = 0;
  int epochs = 0;
  /// Or 0, if the budget is in epochs.
  double minutes = 0;
};

/// Tells a run from any other, so that only the same one resumes a checkpoint. It is the same in
/// every release: an option that Espalier has gained since format 1 counts only where it differs
/// from what format 1 had in effect, which for most is their entry in `defaults`. Later metadata
/// does not count.
std::string run_fingerprint(ModelInfo info, const Options& defaults, const RunSettings& run);

}  // namespace espalier
