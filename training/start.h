#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/model_info.h"
#include "plugins/registry.h"
#include "records/record.h"
#include "training/checkpoint.h"
#include "training/earlier_model.h"
#include "training/trainer.h"
#include "training/training_data.h"

namespace espalier {

/// Labelled rows that stand in for a dev set until late in training.
struct HeldOut {
  std::vector<Record> rows;
  /// All the others.
  TrainingData rest;
};

/// What a run of training is given to work on.
struct Start {
  ModelInfo info;
  TrainingData data;
  std::optional<EarlierModel> earlier;
  /// What the person training should hear of.
  std::vector<Problem> problems;
  std::vector<std::string> messages;
  Origin origin;
  std::optional<HeldOut> held_out = std::nullopt;
  /// Joined rows for each real one.
  double compose = 0;
};

/// Settles the model that `rows` and `options` call for, all but its weights. `options.encoder` is
/// a plugin's name. A run whose `origin` is an earlier release gets the rows, the tokeniser
/// and the options that it had then. Rows are held out only if it `needs_dev`. Throws Error and its
/// kinds.
Start make_start(std::vector<Record> rows, TrainingOptions options, const Registry& registry,
                 Origin origin = {}, bool needs_dev = false);

/// The plugins that `options` can use. If its encoder is a path, that becomes the plugin's name.
Registry registry_for(TrainingOptions& options);

/// Passes on the problems and the messages of `start`. Throws Error if it has no row.
void report(const Start& start, TrainingObserver& observer);

}  // namespace espalier
