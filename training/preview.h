#pragma once

#include "training/trainer.h"

namespace espalier {

/// At most `count` of the rows that the first epoch of `train` would make, with the kinds taking
/// turns. Throws as `train` does.
std::vector<Record> preview(const std::vector<Record>& rows, TrainingOptions options,
                            std::size_t count, TrainingObserver& observer);

}  // namespace espalier
