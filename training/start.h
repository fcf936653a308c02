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
  int began_in_format;
};

/// Settles the model that `rows` and `options` call for, all but its weights. `options.encoder` is
/// a plugin's name. A run that `began_in_format` 1 gets the rows, the tokeniser and the options
/// that it had then. Throws Error and its kinds.
Start make_start(std::vector<Record> rows, TrainingOptions options, const Registry& registry,
                 int began_in_format = format_version);

}  // namespace espalier
