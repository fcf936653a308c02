#include "values/time_parts.h"

#include <cmath>

namespace espalier::values {
namespace {

/// No one means a time further off, and a year's four digits could not always hold it.
constexpr double furthest_seconds = 500 * 365 * Duration::day;

bool is_near(const std::optional<Duration>& length) {
  return !length || std::abs(length->total_seconds()) <= furthest_seconds;
}

bool steps_by(const TimeParts& parts, Grain unit) {
  return parts.step && parts.step->unit == unit;
}

/// Whether a 24-hour clock's hour could be said to be in `part`, as "1 am" is "at night".
bool agrees(const Clock& clock, DayPart part) {
  if (clock.either_half) {
    return true;
  }
  return part.to <= 12 ? clock.hour <= 12 : clock.hour >= 11 || (part == evening && clock.hour < 6);
}

/// Whether the parts that name the day go together.
bool is_date(const TimeParts& parts) {
  const bool in_year = parts.month || parts.holiday;
  if (parts.month && parts.day) {
    constexpr int a_leap_year = 2000;
    if (!(std::chrono::year(parts.year.value_or(a_leap_year)) / *parts.month / *parts.day).ok()) {
      return false;
    }
  }
  if (parts.holiday && (parts.month || parts.day)) {
    return false;
  }
  if (parts.weekend && (parts.month || parts.day || parts.weekday)) {
    return false;
  }
  if (parts.year || steps_by(parts, Grain::year)) {
    return !(parts.year && parts.step) &&
           (in_year ? !parts.weekday || parts.day || parts.holiday
                    : !parts.day && !parts.weekday && !parts.weekend);
  }
  if (steps_by(parts, Grain::month)) {
    return !in_year && !parts.weekend && (parts.day || !parts.weekday);
  }
  if (steps_by(parts, Grain::week)) {
    return !in_year && !parts.day;
  }
  if (steps_by(parts, Grain::day)) {
    // A weekday or a date beside "tomorrow" only repeats it.
    return !parts.weekend && !parts.holiday && (parts.day || !parts.month);
  }
  return parts.day || !parts.month || !parts.weekday;
}

/// Whether the parts name at most a week, so that a time of day can go with them.
bool names_days(const TimeParts& parts) {
  return parts.day || parts.holiday ||
         !(parts.month || parts.year || steps_by(parts, Grain::month) ||
           steps_by(parts, Grain::year));
}

}  // namespace

bool TimeParts::merge(const TimeParts& next) {
  // "The rest of", "two days after" and "next" all stand before the date that they bear on.
  bool clash = next.offset || next.rest ||
               (next.which && (weekday || weekend || month || holiday)) ||
               (weekend && next.weekend);
  const auto take = [&]<typename Part>(std::optional<Part> TimeParts::* part) {
    if (next.*part) {
      clash |= (this->*part).has_value();
      this->*part = next.*part;
    }
  };
  take(&TimeParts::year);
  take(&TimeParts::month);
  take(&TimeParts::day);
  take(&TimeParts::weekday);
  take(&TimeParts::holiday);
  take(&TimeParts::step);
  take(&TimeParts::which);
  take(&TimeParts::clock);
  take(&TimeParts::from_now);
  take(&TimeParts::stretch);
  // "tonight at 8 in the evening"
  if (day_part != next.day_part) {
    take(&TimeParts::day_part);
  }
  weekend |= next.weekend;
  return !clash;
}

bool TimeParts::has_date() const {
  return year || month || day || weekday || holiday || step || weekend || from_now || stretch;
}

bool TimeParts::is_time() const {
  const bool of_day = clock || day_part;
  const bool named_date = year || month || day || holiday || step || weekend;
  if (!is_near(from_now) || !is_near(offset) || !is_near(stretch) || (rest && clock)) {
    return false;
  }
  if (clock && day_part && !agrees(*clock, *day_part)) {
    return false;
  }
  if (stretch) {
    return !(named_date || weekday || of_day || from_now || offset || which);
  }
  if (from_now) {
    return !named_date && !which && !offset && !rest &&
           (!of_day || from_now->grain >= Grain::day) &&
           (!weekday || from_now->grain == Grain::week);
  }
  if (which && (step || year || !(weekday || weekend || month || holiday))) {
    return false;
  }
  if (offset &&
      ((offset->grain < Grain::day && !clock) || (weekday && steps_by(*this, Grain::day)))) {
    return false;
  }
  return (has_date() || of_day) && is_date(*this) && (!(of_day || offset) || names_days(*this));
}

bool TimePhrase::is_time() const {
  if (!until) {
    return from.is_time();
  }
  // In "move tomorrow to 7 am" there is no stretch.
  const bool alike = from.from_now || from.clock.has_value() == until->clock.has_value();
  const bool only_a_year = from.year && !from.month && !from.holiday;
  return alike && (!only_a_year || until->year) && from.is_time() && until->is_time() &&
         !from.stretch && !until->stretch;
}

}  // namespace espalier::values
