#include "values/dates.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace espalier::values {
namespace {

namespace chrono = std::chrono;

Interval weekend_after(Day monday) {
  return {monday + chrono::days(5), monday + chrono::days(7)};
}

Interval months_from(chrono::year_month first, int count) {
  return {Day(first / 1), Day((first + chrono::months(count)) / 1), Grain::month};
}

/// The start, the middle, the end or a third of `whole`, which is longer than a day.
Interval portion_of(const Interval& whole, Portion portion) {
  const Day first = day_of(whole.start);
  const auto days = static_cast<int>((day_of(whole.end) - first).count());
  const chrono::year_month month =
      chrono::year_month_day(first).year() / chrono::year_month_day(first).month();
  const int months = (days + 15) / 30;
  if (portion <= Portion::end) {
    // Work ends a week on Friday.
    const int last = whole.grain == Grain::week ? 4 : days - 1;
    const Day middle = months == 0
                           ? first + chrono::days(last / 2)
                           : Day((month + chrono::months(months / 2)) / (months % 2 == 1 ? 15 : 1));
    return one(Grain::day, portion == Portion::middle
                               ? middle
                               : first + chrono::days(portion == Portion::start ? 0 : last));
  }
  const int third = static_cast<int>(portion) - static_cast<int>(Portion::early);
  if (months >= 3) {
    return months_from(month + chrono::months(third * months / 3), months / 3);
  }
  const std::array edges =
      months == 1 ? std::array{0, 10, 20, days} : std::array{0, days / 3, days / 2, days};
  return {first + chrono::days(edges[third]),
          first + chrono::days(std::max(edges[third + 1], edges[third] + 1))};
}

class Dates {
 public:
  Dates(const TimeParts& parts, Day today) : parts_(parts), today_(today) {}

  Intervals all() && {
    if (const std::optional<int> count = steps(Grain::day)) {
      add_day(*count);
    } else if (parts_.holiday || parts_.month || parts_.season || parts_.year ||
               is_in(Grain::year)) {
      // The 29th of February can be eight years off.
      around(Grain::year, parts_.day == 29 ? 8 : 2, &Dates::add_in_year);
    } else if (parts_.day || is_in(Grain::month)) {
      around(Grain::month, is_friday_the_13th() ? 15 : 3, &Dates::add_in_month);
    } else if (parts_.weekdays.any() || parts_.weekend || is_in(Grain::week)) {
      around(Grain::week, 2, &Dates::add_in_week);
    } else {
      around(Grain::day, 2, &Dates::add_day);
    }
    if (parts_.weekday() && !parts_.nth && (parts_.day || parts_.holiday || steps(Grain::day))) {
      keep_those_on_the_weekday();
    }
    for (Interval& date : found_) {
      if (parts_.whole_week) {
        date = one(Grain::week, monday_of(day_of(date.start)));
      }
      if (parts_.portion <= Portion::late && parts_.portion &&
          date.end - date.start > chrono::days(1)) {
        date = portion_of(date, *parts_.portion);
      }
    }
    return std::move(found_);
  }

 private:
  bool is_in(Grain unit) const { return parts_.step && parts_.step->unit == unit; }
  bool is_friday_the_13th() const { return parts_.day == 13 && parts_.weekday() == 5; }

  /// How many of `unit` from the present one the parts are, if they say.
  std::optional<int> steps(Grain unit) const {
    if (unit == Grain::year && parts_.year) {
      return *parts_.year - int{chrono::year_month_day(today_).year()};
    }
    const bool is_narrowed = parts_.day || parts_.nth || parts_.weekdays.any() || parts_.month ||
                             (parts_.portion && parts_.portion <= Portion::late);
    const Step step = parts_.step.value_or(Step{});
    const bool is_open = step.may_go_on && is_narrowed;
    return is_in(unit) && !is_open ? std::optional(step.count) : std::nullopt;
  }

  /// Looks in the one `unit` that the parts name, or else in all within `reach` of the present one.
  void around(Grain unit, int reach, void (Dates::*look_in)(int)) {
    for (int count = steps(unit).value_or(-reach); count <= steps(unit).value_or(reach); ++count) {
      (this->*look_in)(count);
    }
  }

  /// A date that is on another weekday is a slip, and not one some years off. Only the next can be
  /// meant, or the one before if that is nearer.
  void keep_those_on_the_weekday() {
    const auto next =
        std::ranges::find_if(found_, [&](const Interval& date) { return date.end > today_; });
    if (next != found_.end() && (!is_friday_the_13th() || parts_.month)) {
      const bool or_before =
          next != found_.begin() && today_ - next[-1].start < next->start - today_;
      found_ = Intervals(next - (or_before ? 1 : 0), next + 1);
    }
    std::erase_if(found_, [&](const Interval& date) {
      return !parts_.weekdays[chrono::weekday(day_of(date.start)).iso_encoding() - 1];
    });
  }

  void add(Day day) { found_.push_back(one(Grain::day, day)); }
  void add_day(int count) { add(today_ + chrono::days(count)); }

  void add_in_week(int count) {
    const Day monday = monday_of(today_) + chrono::weeks(count);
    if (const std::optional<int> weekday = parts_.weekday()) {
      add(monday + chrono::days(*weekday - 1));
    } else {
      found_.push_back(parts_.weekend ? weekend_after(monday) : one(Grain::week, monday));
    }
  }

  /// `whole`, or its nth weekday, weekend or seven days.
  void add_within(const Interval& whole) {
    if (!parts_.nth) {
      found_.push_back(whole);
    } else if (parts_.weekday() || parts_.weekend) {
      const chrono::weekday weekday(parts_.weekday().value_or(6));
      if (const std::optional<Day> day = nth_weekday(whole, *parts_.nth, weekday)) {
        found_.push_back(parts_.weekend ? weekend_after(monday_of(*day)) : one(Grain::day, *day));
      }
    } else {
      const LocalTime start = *parts_.nth > 0 ? whole.start + chrono::weeks(*parts_.nth - 1)
                                              : whole.end + chrono::weeks(*parts_.nth);
      found_.push_back({start, std::min(start + chrono::weeks(1), whole.end)});
    }
  }

  void add_in(chrono::year_month month) {
    if (!parts_.day) {
      add_within(months_from(month, 1));
    } else if ((month / *parts_.day).ok()) {
      add(Day(month / *parts_.day));
    }
  }

  void add_in_month(int count) {
    const chrono::year_month_day date(today_);
    const chrono::year_month month = date.year() / date.month();
    if (parts_.step && parts_.step->by_quarters) {
      const auto gone = static_cast<int>((unsigned{date.month()} - 1) % 3);
      add_within(months_from(month + chrono::months((3 * count) - gone), 3));
    } else {
      add_in(month + chrono::months(count));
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
    } else if (parts_.season) {
      add_within(months_from(year / *parts_.season, 3));
    } else {
      add_within(one(Grain::year, Day(year / 1 / 1)));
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
  if (part->is_at_night() && hour % 12 <= night_ends.count() && (clock.either_half || hour < 12)) {
    const bool after_midnight = !clock.either_half || hour % 12 < 4;
    return {(hour % 12) + (after_midnight ? 24 : 12)};
  }
  if (!clock.either_half || *part == forenoon) {
    return {hour};
  }
  const bool before_noon =
      part->to <= 12 || (part->from < 12 && hour >= part->from - 1 && hour < 12);
  return {(hour % 12) + (before_noon ? 0 : 12)};
}

}  // namespace

LocalTime after(LocalTime moment, const Duration& length) {
  if (length.years == 0 && length.months == 0) {
    return moment + chrono::seconds(std::llround(length.seconds));
  }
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

std::optional<Day> nth_weekday(const Interval& within, int nth, chrono::weekday weekday) {
  const Day from = nth > 0 ? day_of(within.start) + chrono::weeks(nth - 1)
                           : day_of(within.end) + chrono::weeks(nth);
  const Day day = from + (weekday - chrono::weekday(from));
  return day >= within.start && day < within.end ? std::optional(day) : std::nullopt;
}

Intervals dates_around(const TimeParts& parts, Day today) {
  return Dates(parts, today).all();
}

Intervals times_on(Day day, const TimeParts& parts) {
  Intervals times;
  if (parts.clock) {
    const Clock& clock = *parts.clock;
    for (const int hour : hours_of(clock, parts.day_part)) {
      times.push_back(one(clock.grain, day + chrono::hours(hour) + chrono::seconds(clock.second) +
                                           chrono::minutes(clock.minute - clock.early)));
    }
    return times;
  }
  const DayPart part = parts.day_part.value_or(DayPart{});
  return {{day + chrono::hours(part.from), day + chrono::hours(part.to), Grain::hour}};
}

}  // namespace espalier::values
