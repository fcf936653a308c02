#pragma once

#include "records/record_json.h"

namespace espalier {

/// One row of MASSIVE, whose scenario is the domain. Throws InputError if the row is malformed.
Record read_massive(const Json& row);

}  // namespace espalier
