#pragma once

#include "cli/scoring.h"
#include "corpus/corpus.h"
#include "training/trainer.h"

namespace espalier::cli {

/// Parts the rows of `corpus` into so many `folds`, and scores each with a model that was trained
/// on the others and on any templates. Each model has a seed of its own. Throws Error and its
/// kinds.
Evaluation cross_validate(const Corpus& corpus, int folds, TrainingOptions training,
                          const ModelRun& run, Report& report);

}  // namespace espalier::cli
