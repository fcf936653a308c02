#pragma once

#include <span>
#include <vector>

#include "espalier/parser.h"
#include "records/record.h"

namespace espalier {

/// The moment from which a row's times count: that of its options, or else of a gold `resolved`.
std::optional<std::string> now_of(const Record& record);

/// What a parser is asked for each of `rows`.
std::vector<Request> requests_of(std::span<const Record> rows);

}  // namespace espalier
