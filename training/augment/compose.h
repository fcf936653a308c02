#pragma once

#include <cstddef>
#include <random>
#include <vector>

#include "records/record.h"

namespace espalier {

/// `count` new rows, each made of two to seven of `records` with a connective or none between them.
/// Out-of-scope rows are not used, and without any other the result is empty.
std::vector<Record> compose(const std::vector<Record>& records, std::size_t count,
                            std::mt19937_64& random);

}  // namespace espalier
