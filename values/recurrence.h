#pragma once

#include <set>
#include <string>

#include "values/calendar.h"
#include "values/now.h"

namespace espalier::values {

/// An RFC 5545 rule. Its time of day is that of its first occurrence.
struct Recurrence {
  Grain frequency = Grain::day;
  int interval = 1;
  std::optional<int> month = std::nullopt;
  /// The last is -1, here and in `nth`.
  std::optional<int> month_day = std::nullopt;
  Weekdays weekdays = {};
  std::optional<int> nth = std::nullopt;
  /// Where it occurs twice a day, and else empty.
  std::set<int> hours = {};
  std::set<int> minutes = {};
  std::optional<int> count = std::nullopt;
  /// Inclusive.
  std::optional<LocalTime> until = std::nullopt;

  /// Whether it falls on `day`, in a week, month or year that it does not skip.
  bool falls_on(Day day) const;

  /// `until` is on the clocks of `now`.
  std::string print(const Now& now) const;
};

struct Occurrences {
  Recurrence rule;
  /// The next, and then that of any other half of the day. Empty if none is to come.
  Intervals next;
};

/// Whether `phrase` names more than one time.
bool has_occurrences(const TimePhrase& phrase);

Occurrences occurrences_of(const TimePhrase& phrase, LocalTime now, Preference preference);

}  // namespace espalier::values
