#pragma once

#include <bitset>
#include <optional>

#include "values/duration.h"
#include "values/holidays.h"
#include "values/time_zone.h"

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

  bool is_at_night() const { return from >= 18; }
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
  /// It counts quarters, and `unit` is a month.
  bool by_quarters = false;
  /// "The month" is the next one, if the part of this one that is named is over.
  bool may_go_on = false;
};

/// Which of a date's many occurrences is meant.
enum class Which {
  current,  ///< The first that is not over, which is also what no word means.
  coming,   ///< The first that has not begun.
  next,     ///< The same, but for a weekday or a weekend, next week's.
  last,     ///< For a weekday or a weekend, last week's.
  past,     ///< The latest that is over.
};

/// A part of what the rest names.
enum class Portion {
  start,  ///< These three are each a day of a longer time.
  middle,
  end,
  early,  ///< These three are each about a third.
  mid,
  late,
  rest,    ///< What is not over.
  so_far,  ///< What is.
};

/// Every so many of `unit`. Without one, the other parts show how often.
struct Repeat {
  std::optional<Grain> unit = std::nullopt;
  int interval = 1;
};

/// A bit for each, from Monday on.
using Weekdays = std::bitset<7>;
inline constexpr Weekdays working_days{0b0011111};

/// How a phrase stands to its neighbours.
enum class Binding {
  free,
  to_next,      ///< As "the end of" does. It cannot be the last.
  to_previous,  ///< As "onwards" does. It cannot be the first.
};

/// One phrase gives a few of these, and `merge` puts phrases together: "next friday", "at 7".
struct TimeParts {
  std::optional<int> year;
  std::optional<int> month;
  /// The first of three months, such as a quarter or a season.
  std::optional<int> season;
  std::optional<int> day;
  /// Of the weekday, the weekend or else the week, within its month. The last is -1.
  std::optional<int> nth;
  Weekdays weekdays;
  Weekdays except;
  std::optional<Holiday> holiday;
  std::optional<Step> step;
  std::optional<Which> which;
  std::optional<Portion> portion;
  std::optional<Clock> clock;
  /// The 8 of "at 7 and 8".
  std::optional<Clock> second_clock;
  std::optional<DayPart> day_part;
  /// "in two hours", "3 days ago", and with no length, "now".
  std::optional<Duration> from_now;
  /// "two days after", to be added to the time that the other parts give.
  std::optional<Duration> offset;
  /// "the next three days". It runs from now, and backwards if it is negative.
  std::optional<Duration> stretch;
  std::optional<Repeat> repeat;
  std::optional<Relation> relation;
  const TimeZone* zone = nullptr;
  bool weekend = false;
  /// "the week of", which takes in the whole week of a day.
  bool whole_week = false;
  /// "Mondays" or "mornings", which recur unless one is picked out.
  bool plural = false;
  /// "since", which reads the past.
  bool looks_back = false;
  /// Its relation leaves out the time that is named, as "before" does and "until" does not.
  bool is_strict = false;
  /// Its date is where it starts to recur, as in "every day from Monday". It is no time alone.
  bool starts_then = false;
  /// "this time", which takes its clock from now.
  bool same_time = false;
  /// "two hours later", which may as well move another time.
  bool is_shift = false;
  /// After a merge, that of the last phrase.
  Binding binding = Binding::free;
  /// The last phrase was a weekday, so a list of them may go on.
  bool ends_in_weekday = false;

  /// Adds the phrase that comes next, unless the two cannot be parts of one time.
  bool merge(const TimeParts& next);

  /// Whether they name a time, and could be true together.
  bool is_time() const;

  /// Whether they say anything of the day.
  bool has_date() const;
  bool has_time_of_day() const { return clock || day_part || same_time; }

  /// Whether it comes again and again.
  bool recurs() const;

  /// The one that is named, from 1 for Monday to 7.
  std::optional<int> weekday() const;
};

/// A time, or the stretch from one to another.
struct TimePhrase {
  TimeParts from;
  /// If `from` recurs, this may be where it stops, or with Relation::after where it starts.
  std::optional<TimeParts> until = std::nullopt;

  /// The two ends of "six am, Monday to Friday" are not those of a stretch. They are if the word
  /// between them `is_limit`, as "until" is.
  static TimePhrase between(const TimeParts& from, const TimeParts& until, bool is_limit = false);

  bool is_time() const;

  bool is_only_time_of_day() const;

  /// That time of day on `days`, if the two make one time.
  std::optional<TimePhrase> on(const TimePhrase& days) const;
};

}  // namespace espalier::values
