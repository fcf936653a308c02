#include "values/calendar.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

namespace espalier::values {
namespace {

namespace chrono = std::chrono;
using Day = chrono::local_days;
using Intervals = std::vector<Interval>;

/// Until this hour, "tonight" may be the night that is ending.
constexpr int night_ends = 5;

Day day_of(LocalTime moment) {
  return floor<chrono::days>(moment);
}

Day monday_of(Day day) {
  return day - (chrono::weekday(day) - chrono::Monday);
}

/// Whole months go by the calendar, and stop at the end of one that is shorter.
LocalTime after(LocalTime moment, const Duration& length) {
  double whole_months = 0;
  const double spare_months = std::modf((12 * length.years) + length.months, &whole_months);
  chrono::year_month_day date =
      chrono::year_month_day(day_of(moment)) + chrono::months(std::lround(whole_months));
  if (!date.ok()) {
    date = date.year() / date.month() / chrono::last;
  }
  const double seconds = length.seconds + (30 * spare_months * Duration::day);
  return Day(date) + (moment - day_of(moment)) + chrono::seconds(std::llround(seconds));
}

Interval one(Grain unit, LocalTime start) {
  return {start, after(start, Duration::of(unit)), unit};
}

Interval weekend_after(Day monday) {
  return {monday + chrono::days(5), monday + chrono::days(7)};
}

/// The days that some parts could mean around one day, in order.
class Dates {
 public:
  Dates(const TimeParts& parts, Day today) : parts_(parts), today_(today) {}

  Intervals all() && {
    if (const std::optional<int> count = steps(Grain::day)) {
      add(today_ + chrono::days(*count));
    } else if (parts_.holiday || parts_.month || parts_.year || steps(Grain::year)) {
      // The 29th of February can be eight years off.
      around(Grain::year, parts_.day == 29 ? 8 : 2, &Dates::add_in_year);
    } else if (parts_.day || steps(Grain::month)) {
      // So can a Friday the 31st be nearly two.
      around(Grain::month, parts_.weekday ? 21 : 3, &Dates::add_in_month);
    } else if (parts_.weekday || parts_.weekend || steps(Grain::week)) {
      around(Grain::week, 2, &Dates::add_in_week);
    } else {
      around(Grain::day, 2, &Dates::add_day);
    }
    return std::move(found_);
  }

 private:
  std::optional<int> steps(Grain unit) const {
    if (unit == Grain::year && parts_.year) {
      return *parts_.year - int{chrono::year_month_day(today_).year()};
    }
    return parts_.step && parts_.step->unit == unit ? std::optional(parts_.step->count)
                                                    : std::nullopt;
  }

  /// Looks in the one `unit` that the parts name, or else in all within `reach` of the present one.
  void around(Grain unit, int reach, void (Dates::*look_in)(int)) {
    for (int count = steps(unit).value_or(-reach); count <= steps(unit).value_or(reach); ++count) {
      (this->*look_in)(count);
    }
  }

  void add(Day day) { found_.push_back(one(Grain::day, day)); }
  void add_day(int count) { add(today_ + chrono::days(count)); }

  void add_in_week(int count) {
    const Day monday = monday_of(today_) + chrono::weeks(count);
    if (parts_.weekday) {
      add(monday + chrono::days(*parts_.weekday - 1));
    } else {
      found_.push_back(parts_.weekend ? weekend_after(monday) : one(Grain::week, monday));
    }
  }

  void add_in(chrono::year_month month) {
    if (!parts_.day) {
      found_.push_back(one(Grain::month, Day(month / 1)));
    } else if ((month / *parts_.day).ok()) {
      add(Day(month / *parts_.day));
    }
  }

  void add_in_month(int count) {
    const chrono::year_month_day date(today_);
    const chrono::year_month month = (date.year() / date.month()) + chrono::months(count);
    if (!parts_.weekday || parts_.step ||
        chrono::weekday(Day(month / parts_.day.value_or(1))) == chrono::weekday(*parts_.weekday)) {
      add_in(month);
    }
  }

  void add_in_year(int count) {
    const chrono::year year = chrono::year_month_day(today_).year() + chrono::years(count);
    if (parts_.holiday && parts_.weekend) {
      // A holiday up to Tuesday goes with the weekend before it.
      found_.push_back(weekend_after(monday_of(parts_.holiday->in(year)-chrono::days(2))));
    } else if (parts_.holiday) {
      add(parts_.holiday->in(year));
    } else if (parts_.month) {
      add_in(year / *parts_.month);
    } else {
      found_.push_back(one(Grain::year, Day(year / 1 / 1)));
    }
  }

  const TimeParts& parts_;
  Day today_;
  Intervals found_;
};

/// The hours after the start of its day that `clock` could mean. One in the night may be over 24.
std::vector<int> hours_of(const Clock& clock, const std::optional<DayPart>& part) {
  const int hour = clock.hour;
  if (!part) {
    // So "tomorrow at 12" is noon, and else the midnight after it.
    return clock.either_half ? std::vector{hour, hour + 12} : std::vector{hour};
  }
  if (*part == evening && hour % 12 <= night_ends && (clock.either_half || hour < 12)) {
    const bool after_midnight = !clock.either_half || hour % 12 < 4;
    return {(hour % 12) + (after_midnight ? 24 : 12)};
  }
  if (!clock.either_half || *part == forenoon) {
    return {hour};
  }
  const bool before_noon = part->to <= 12 || (*part == midday && hour >= 10 && hour < 12);
  return {(hour % 12) + (before_noon ? 0 : 12)};
}

/// The clock times or the parts of the day that `parts` mean on each day of `dates`.
Intervals times_within(const Interval& dates, const TimeParts& parts, LocalTime now) {
  Intervals times;
  for (LocalTime day = dates.start; day < dates.end; day += chrono::days(1)) {
    if (!parts.clock) {
      const DayPart part = parts.day_part.value_or(DayPart{});
      times.push_back({day + chrono::hours(part.from), day + chrono::hours(part.to), Grain::hour});
      continue;
    }
    const Clock& clock = *parts.clock;
    for (const int hour : hours_of(clock, parts.day_part)) {
      LocalTime start = day + chrono::hours(hour) + chrono::minutes(clock.minute - clock.early) +
                        chrono::seconds(clock.second);
      const bool this_night =
          hour >= 24 && parts.step && day == day_of(now) && now < day + chrono::hours(night_ends);
      if (this_night && start - chrono::days(1) > now) {
        start -= chrono::days(1);
      }
      times.push_back(one(clock.grain, start));
    }
  }
  return times;
}

/// Keeps the one of `dates` that `which` picks, or all if it leaves the choice open.
void pick(Which which, LocalTime now, Intervals& dates) {
  if (which == Which::next || which == Which::coming) {
    std::erase_if(dates, [&](const Interval& date) { return date.start <= now; });
    dates.resize(std::min<std::size_t>(dates.size(), 1));
  } else if (which != Which::current) {
    std::erase_if(dates, [&](const Interval& date) { return date.end > now; });
    dates.erase(dates.begin(), dates.end() - std::min<std::ptrdiff_t>(std::ssize(dates), 1));
  }
}

/// The next of `dates`, and the likeliest other: mostly the one before, but not if the
/// phrase `looks_ahead`, as "this weekend" does.
Intervals next_date(const Intervals& dates, bool looks_ahead, LocalTime now) {
  auto next = std::ranges::find_if(dates, [&](const Interval& date) { return date.end > now; });
  if (dates.size() < 2 || next == dates.end()) {
    return dates;
  }
  const auto other =
      looks_ahead || next->start <= now || next == dates.begin() ? next + 1 : next - 1;
  return other == dates.end() ? Intervals{*next} : Intervals{*next, *other};
}

/// The next time of day on any of `dates`, and the others that the words allow beside it.
Intervals next_time(const Intervals& dates, const TimeParts& parts, LocalTime now) {
  const auto is_to_come = [&](const Interval& time) {
    return parts.clock ? time.start >= now : time.end > now;
  };
  Intervals times;
  for (const Interval& date : dates) {
    if (parts.has_date() && std::ranges::any_of(times, is_to_come)) {
      break;
    }
    // With no date, the other half of the day may be tomorrow's.
    std::erase_if(times, std::not_fn(is_to_come));
    std::ranges::copy(times_within(date, parts, now), std::back_inserter(times));
  }
  const auto next = std::ranges::find_if(times, is_to_come);
  std::ranges::rotate(times, next == times.end() && !times.empty() ? next - 1 : next);
  if (!parts.has_date()) {
    times.resize(parts.clock ? hours_of(*parts.clock, parts.day_part).size() : 1);
  }
  return times;
}

Intervals readings_of_date(TimeParts parts, LocalTime now) {
  Day today = day_of(now);
  if (parts.from_now) {
    today = day_of(after(now, *parts.from_now));
    parts.step = Step{parts.weekday ? Grain::week : Grain::day, 0};
  }
  Intervals dates = Dates(parts, today).all();
  pick(parts.which.value_or(Which::current), now, dates);
  return parts.clock || parts.day_part ? next_time(dates, parts, now)
                                       : next_date(dates, parts.which.has_value(), now);
}

/// "Next Friday" is next week's, but to some it is the first to come. "Last Friday" is alike.
Intervals readings_of_weekday(const TimeParts& parts, LocalTime now) {
  TimeParts by_week = parts;
  by_week.step = Step{Grain::week, parts.which == Which::next ? 1 : -1};
  by_week.which.reset();
  Intervals readings = readings_of_date(by_week, now);
  for (const Interval& other : readings_of_date(parts, now)) {
    if (std::ranges::count(readings, other) == 0) {
      readings.push_back(other);
    }
  }
  return readings;
}

Intervals readings_of(const TimeParts& parts, LocalTime now) {
  if (parts.stretch) {
    const bool by_days = parts.stretch->grain >= Grain::day;
    const LocalTime near = by_days ? day_of(now) : now;
    const LocalTime far = after(near, *parts.stretch);
    return {{std::min(near, far), std::max(near, far), by_days ? Grain::day : Grain::second}};
  }
  if (parts.from_now && parts.from_now->grain < Grain::day) {
    return {one(Grain::second, after(now, *parts.from_now))};
  }
  const bool weekly = (parts.weekday || parts.weekend) && !parts.day && !parts.holiday;
  Intervals readings = weekly && (parts.which == Which::next || parts.which == Which::last)
                           ? readings_of_weekday(parts, now)
                           : readings_of_date(parts, now);
  for (Interval& reading : readings) {
    if (parts.offset) {
      const Grain grain = std::min(reading.grain, std::min(parts.offset->grain, Grain::day));
      const LocalTime start = after(reading.start, *parts.offset);
      reading = parts.clock ? one(grain, start)
                            : Interval{start, start + (reading.end - reading.start), reading.grain};
    } else if (parts.rest && reading.start < now && now < reading.end) {
      reading.grain = reading.end - reading.start > chrono::days(1) ? Grain::day : Grain::second;
      reading.start = reading.grain == Grain::day ? day_of(now) : now;
    }
  }
  return readings;
}

/// What is said of only one end may hold for both: "from 3 to 5 tomorrow".
Intervals readings_between(TimeParts from, TimeParts until, LocalTime now) {
  if (!from.has_date() && until.has_date()) {
    const std::optional<Clock> clock = from.clock;
    const std::optional<DayPart> part = from.day_part;
    from = std::exchange(until, {.clock = until.clock, .day_part = until.day_part});
    from.clock = clock;
    from.day_part = part;
  }
  const bool follows_start = !until.step && !until.from_now && !until.which;
  Intervals readings;
  for (const Interval& start : readings_of(from, now)) {
    const Intervals ends = readings_of(until, follows_start ? start.end : now);
    if (!ends.empty() && ends.front().start > start.start) {
      readings.push_back({start.start, until.clock ? ends.front().start : ends.front().end,
                          std::min(start.grain, ends.front().grain)});
    }
  }
  // The 3 of "from 3 to 5 pm" is the nearer one.
  if (from.clock && !readings.empty()) {
    const auto length = [](const Interval& reading) { return reading.end - reading.start; };
    const auto shortest = length(std::ranges::min(readings, {}, length));
    std::erase_if(readings, [&](const Interval& reading) { return length(reading) > shortest; });
  }
  return readings;
}

}  // namespace

std::vector<Interval> readings_of(const TimePhrase& phrase, LocalTime now) {
  return phrase.until ? readings_between(phrase.from, *phrase.until, now)
                      : readings_of(phrase.from, now);
}

}  // namespace espalier::values
