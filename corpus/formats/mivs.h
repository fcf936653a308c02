#pragma once

#include <string>
#include <vector>

#include "records/record_json.h"

namespace espalier {

/// MIVS's rows are records whose slots may have `"pos": [first, last]`. This gives `record`, which
/// was read from `row`, offsets for those. Where one does not hold its value, the nearest place
/// that does is taken, if there is any. Returns the values of which that was so.
std::vector<std::string> take_positions(const Json& row, Record& record);

}  // namespace espalier
