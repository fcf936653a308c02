#pragma once

#include <cstdint>
#include <vector>

#include "records/record.h"

namespace espalier {

/// For each of `rows`, its fold, from 0. An intent's rows are spread evenly, and rows of one text
/// stay together. Throws Error if there are fewer distinct texts than `folds`.
std::vector<int> assign_folds(const std::vector<Record>& rows, int folds, std::uint64_t seed);

}  // namespace espalier
