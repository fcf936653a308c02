#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/model_info.h"
#include "plugins/registry.h"
#include "records/record.h"
#include "training/trainer.h"
#include "training/training_data.h"

namespace espalier {

/// A model that training goes on from.
struct EarlierModel {
  ModelInfo info;
  StoredTensors weights;
};

/// What a run of training is given to work on.
struct Start {
  ModelInfo info;
  TrainingData data;
  std::optional<EarlierModel> earlier;
  /// What the person training should hear of.
  std::vector<Problem> problems;
  std::vector<std::string> messages;
};

/// Settles the model that `rows` and `options` call for, all but its weights. `options.encoder` is
/// a plugin's name. Throws Error and its kinds.
Start make_start(const std::vector<Record>& rows, const TrainingOptions& options,
                 const Registry& registry);

}  // namespace espalier
