#pragma once

#include "espalier/ontology.h"
#include "values/dates.h"

namespace espalier::values {

/// What settles which reading of a time comes first.
struct Preference {
  Leaning leaning = Leaning::none;
  /// The first of the twelve hours that a word nearby, such as "dinner", makes likely.
  std::optional<std::chrono::hours> first_hour = std::nullopt;
};

/// What `phrase`, which does not recur, means at `now`: the likeliest reading, and then the other
/// likely ones. It is empty for a day that the calendar lacks, such as the 31st of next month in
/// May, or one that is not on its weekday.
Intervals readings_of(const TimePhrase& phrase, LocalTime now, Preference preference);

/// Whether `start` is the likelier of the two halves of the day that a clock could mean, on a day
/// that is named.
bool is_likely_hour(LocalTime start, Preference preference);

}  // namespace espalier::values
