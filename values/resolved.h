#pragma once

#include "espalier/values.h"

namespace espalier {

/// Whether two are the same stretch at the same grain, however their moments are written. One
/// without an offset is on the other's clock.
bool is_same_range(const TimeRange& a, const TimeRange& b);

/// Whether `time` is one second, minute, hour or day, with no relation or recurrence.
bool is_told_by_its_start(const Resolved& time);

/// Whether two have one type and one value. A fraction may be rounded in its seventh digit, and
/// either may leave out the unit. A time's `others` and `now` do not count.
bool is_same_value(const Resolved& a, const Resolved& b);

}  // namespace espalier
