#pragma once

#include "values/calendar.h"
#include "values/now.h"
#include "values/time_parts.h"

namespace espalier::values {

/// Nothing if the calendar has no such time.
std::optional<Resolved> resolve_time(TimePhrase phrase, const Now& now, Preference preference);

}  // namespace espalier::values
