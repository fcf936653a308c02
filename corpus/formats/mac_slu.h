#pragma once

#include "records/record_json.h"

namespace espalier {

/// One row of MAC-SLU, where the intent is a slot called `intent`. A unit without that slot gets
/// the intent `none`. Throws InputError if the row is malformed.
Record read_mac_slu(const Json& row);

}  // namespace espalier
