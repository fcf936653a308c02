#pragma once

#include <optional>
#include <string_view>

#include "corpus/record.h"

namespace espalier {

bool is_topv2_header(std::string_view line);

/// Flattens one row of TOPv2: a nested intent becomes a sibling, and a slot's value is all the
/// words under it. Nothing if a slot has no words. Throws InputError if the row is malformed.
std::optional<Record> read_topv2(std::string_view line);

}  // namespace espalier
