#pragma once

#include <CLI/CLI.hpp>

#include "training/trainer.h"

namespace espalier::cli {

/// The flags that say how to train, whatever the data: the start, the settings, the budget and the
/// seed. `train` has them, and so has `eval` for its folds.
void add_training_flags(CLI::App& command, TrainingOptions& options);

/// Has the C library keep the memory that each step frees, since the next will need it. Getting it
/// back from the kernel costs a tenth of training's time.
void keep_freed_memory();

}  // namespace espalier::cli
