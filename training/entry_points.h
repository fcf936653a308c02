#pragma once

#include "corpus/corpus.h"
#include "evaluation/scoring.h"
#include "plugins/torch_library.h"
#include "tensor/plugin_check.h"
#include "training/trainer.h"

namespace espalier {

/// Hears of each fold's training, and of its score.
class FoldObserver : public TrainingObserver {
 public:
  /// `fold` counts from 0.
  virtual void on_fold(int fold, const Tally& score) = 0;
};

/// Parts the rows of `corpus` into so many `folds`, and scores each with a model that was trained
/// on the others and on any templates. Each model has a seed of its own. Throws Error and its
/// kinds.
Evaluation cross_validate(const Corpus& corpus, int folds, TrainingOptions training,
                          const ModelRun& run, FoldObserver& observer);

/// How a program that does not link libespalier_torch trains, through `from_torch_library`.
struct TorchTraining {
  static constexpr const char* symbol = "espalier_torch_training";

  decltype(&espalier::train) train;
  decltype(&espalier::cross_validate) cross_validate;
  decltype(&espalier::check_plugin) check_plugin;
  decltype(&espalier::preview) preview;
};

}  // namespace espalier
