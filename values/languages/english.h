#pragma once

#include "values/languages/clocks.h"
#include "values/languages/numbers.h"

// The rules that English durations and times are made of. A `region` is such as "GB".
namespace espalier::values {

Rule<Duration> english_unit();

/// "an hour and a half", "2 hours 10 minutes", "one hour thirty".
Rule<Duration> english_duration(const NumberRules& numbers);

/// A time on the clock, with any word before it that says that it is one.
Rule<TimeParts> english_time_on_clock(const NumberRules& numbers);

/// "EST", "Pacific time", "London time".
Rule<const TimeZone*> english_zone();

/// From 1 for Monday. With an `ending`, each name must have it.
Rule<int> english_weekday(const std::string& ending = "");
Rule<int> english_month();

/// A weekday, a date that has a number in it, or a month, a quarter or a year alone.
Rule<TimeParts> english_date(const NumberRules& numbers, const std::string& region);

/// A holiday that the region does not keep, or keeps on a day that is not known here, is left out.
WordTable<TimeParts> english_holidays(const std::string& region);

/// Any one phrase of a time.
Rule<TimeParts> english_time_part(const NumberRules& numbers, const Rule<Duration>& duration,
                                  const std::string& region);

}  // namespace espalier::values
