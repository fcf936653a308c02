#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "records/record.h"

namespace espalier {

/// The moment from which a row's times count: that of its options, or else of a gold `resolved`.
std::optional<std::string> now_of(const Record& record);

/// The places of `records`, grouped so that each group has the same lists and the same `now_of`.
std::vector<std::vector<std::size_t>> group_by_options(const std::vector<Record>& records);

}  // namespace espalier
