#pragma once

#include <vector>

#include "values/now.h"
#include "values/time_parts.h"

namespace espalier::values {

/// `end` is exclusive.
struct Interval {
  LocalTime start;
  LocalTime end;
  Grain grain = Grain::day;

  bool operator==(const Interval&) const = default;
};

/// What `phrase` means at `now`: the next reading, and then the other likely ones. It is empty only
/// for a day that the calendar lacks, such as the 31st of next month in May. Weeks begin on Monday.
std::vector<Interval> readings_of(const TimePhrase& phrase, LocalTime now);

}  // namespace espalier::values
