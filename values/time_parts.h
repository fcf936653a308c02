#pragma once

#include <optional>

#include "values/duration.h"
#include "values/holidays.h"

// What words say of a time, in any language, before a calendar is looked at.
namespace espalier::values {

struct Clock {
  /// From 0 to 24, which is the midnight that ends a day.
  int hour = 0;
  int minute = 0;
  int second = 0;
  Grain grain = Grain::hour;
  /// Nothing said whether it is before noon or after. `hour` is then from 1 to 12.
  bool either_half = false;
  /// Minutes to take off once the half is settled, as in "ten to twelve".
  int early = 0;
};

/// Its hours, of which the last is not included.
struct DayPart {
  int from = 0;
  int to = 24;

  bool operator==(const DayPart&) const = default;
};

inline constexpr DayPart small_hours{0, 6};
inline constexpr DayPart morning{6, 12};
/// Unlike the morning's, its twelve o'clock is noon.
inline constexpr DayPart forenoon{8, 12};
inline constexpr DayPart midday{11, 14};
inline constexpr DayPart afternoon{12, 18};
inline constexpr DayPart evening{18, 24};

/// The day, week, month or year that is `count` from the present one.
struct Step {
  Grain unit = Grain::day;
  int count = 0;
};

/// Which of a date's many occurrences is meant.
enum class Which {
  current,  ///< The first that is not over, which is also what no word means.
  coming,   ///< The first that has not begun.
  next,     ///< The same, but for a weekday or a weekend, next week's.
  last,     ///< For a weekday or a weekend, last week's.
  past,     ///< The latest that is over.
};

/// One phrase gives a few of these, and `merge` puts phrases together: "next friday", "at 7".
struct TimeParts {
  std::optional<int> year;
  std::optional<int> month;
  std::optional<int> day;
  /// From 1 for Monday to 7.
  std::optional<int> weekday;
  std::optional<Holiday> holiday;
  std::optional<Step> step;
  std::optional<Which> which;
  std::optional<Clock> clock;
  std::optional<DayPart> day_part;
  /// "in two hours", "3 days ago", and with no length, "now".
  std::optional<Duration> from_now;
  /// "two days after", to be added to the time that the other parts give.
  std::optional<Duration> offset;
  /// "the next three days". It runs from now, and backwards if it is negative.
  std::optional<Duration> stretch;
  bool weekend = false;
  /// "the rest of", which drops what is over.
  bool rest = false;

  /// Adds the phrase that comes next, unless both say the same kind of thing.
  bool merge(const TimeParts& next);

  /// Whether they name a time, and could be true together.
  bool is_time() const;

  /// Whether they say anything of the day.
  bool has_date() const;
};

/// A time, or the stretch from one to another.
struct TimePhrase {
  TimeParts from;
  std::optional<TimeParts> until = std::nullopt;

  bool is_time() const;
};

}  // namespace espalier::values
