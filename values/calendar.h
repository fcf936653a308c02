#pragma once

#include "espalier/ontology.h"
#include "values/dates.h"

namespace espalier::values {

/// What `phrase`, which does not recur, means at `now`: the likeliest reading, and then the other
/// likely ones. It is empty for a day that the calendar lacks, such as the 31st of next month in
/// May, or one that is not on its weekday.
Intervals readings_of(const TimePhrase& phrase, LocalTime now, Leaning leaning);

/// Whether `start` is the likelier of the two halves of the day that a clock could mean, on a day
/// that is named.
bool is_likely_hour(LocalTime start, Leaning leaning);

}  // namespace espalier::values
