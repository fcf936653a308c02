#pragma once

#include <vector>

#include "values/time_parts.h"

// The days, and the times on them, that some parts could mean. Weeks begin on Monday.
namespace espalier::values {

using Day = std::chrono::local_days;

/// Until this hour, "tonight" may be the night that is ending, and "tomorrow" the day that has
/// begun.
inline constexpr std::chrono::hours night_ends{5};

/// `end` is exclusive.
struct Interval {
  LocalTime start;
  LocalTime end;
  Grain grain = Grain::day;
  /// It lies so far from now by the time that passes, whatever the clocks do meanwhile.
  bool is_elapsed = false;

  bool operator==(const Interval&) const = default;
};

using Intervals = std::vector<Interval>;

inline Day day_of(LocalTime moment) {
  return floor<std::chrono::days>(moment);
}

inline Day monday_of(Day day) {
  return day - (std::chrono::weekday(day) - std::chrono::Monday);
}

/// Whole months go by the calendar, and stop at the end of one that is shorter.
LocalTime after(LocalTime moment, const Duration& length);

inline Interval one(Grain unit, LocalTime start) {
  return {start, after(start, Duration::of(unit)), unit};
}

/// The `nth` day of `within` that is a `weekday`, if it has so many. The last is -1.
std::optional<Day> nth_weekday(const Interval& within, int nth, std::chrono::weekday weekday);

/// Each date around `today` that `parts` could mean, in order. `which` plays no part.
Intervals dates_around(const TimeParts& parts, Day today);

/// The clock times, or the part of the day, that `parts` could mean on `day`, in order.
Intervals times_on(Day day, const TimeParts& parts);

}  // namespace espalier::values
