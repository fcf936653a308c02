#pragma once

#include <optional>
#include <string>
#include <vector>

#include "training/held_out.h"
#include "training/setup.h"
#include "training/training_data.h"

namespace espalier {

/// What is not learnt until late in training.
struct HeldOut {
  /// Labelled ones, which stand in for a dev set.
  std::vector<Record> rows;
  HeldOutTemplates templates;
  /// All the others.
  TrainingData rest;
};

/// All that a run of training is given to work on.
struct TrainingPlan {
  TrainingConfig config;
  ModelInfo info;
  TrainingData data;
  std::optional<HeldOut> held_out;
  std::optional<EarlierModel> earlier;
  /// What the person training should hear of.
  std::vector<Problem> problems;
  std::vector<std::string> messages;
};

/// Settles the model that `rows` and `options` call for, all but its weights. Rows are held out
/// only if it `needs_dev`. Throws Error and its kinds.
TrainingPlan make_plan(std::vector<Record> rows, const TrainingOptions& options,
                       const Registry& registry, bool needs_dev = false);

/// Passes on the problems and the messages of `plan`. Throws Error if it has no row.
void report(const TrainingPlan& plan, TrainingObserver& observer);

}  // namespace espalier
