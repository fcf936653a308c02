#include "values/time_parts.h"

#include <bit>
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

bool repeats_by(const TimeParts& parts, Grain unit) {
  return parts.repeat && parts.repeat->unit == unit;
}

/// Whether a 24-hour clock's hour could be said to be in `part`, as "1 am" is "at night".
bool agrees(const Clock& clock, DayPart part) {
  if (clock.either_half) {
    return true;
  }
  return part.to <= 12
             ? clock.hour <= 12
             : clock.hour >= std::min(part.from, 11) || (part.is_at_night() && clock.hour < 6);
}

/// Whether the parts name a month, or something longer.
bool names_months(const TimeParts& parts) {
  return parts.month || parts.season || parts.year || steps_by(parts, Grain::month) ||
         steps_by(parts, Grain::year);
}

/// Whether the parts that name the day go together.
bool is_date(const TimeParts& parts) {
  const bool of_week = parts.weekdays.any() || parts.weekend;
  const bool in_year = parts.month || parts.holiday || parts.season;
  constexpr int a_leap_year = 2000;
  if (parts.month && parts.day &&
      !(std::chrono::year(parts.year.value_or(a_leap_year)) / *parts.month / *parts.day).ok()) {
    return false;
  }
  if (((parts.holiday || parts.season) && (parts.month || parts.day)) ||
      (parts.holiday && parts.season) || (parts.year && parts.step) ||
      (parts.weekend && (parts.day || parts.weekdays.any()))) {
    return false;
  }
  if (parts.nth) {
    return !parts.day && !parts.holiday && parts.weekdays.count() < 2 &&
           (names_months(parts) || parts.recurs()) &&
           (!parts.step || parts.step->unit >= Grain::month);
  }
  if (steps_by(parts, Grain::week)) {
    return !in_year && !parts.day;
  }
  if (steps_by(parts, Grain::day)) {
    // A weekday or a date beside "tomorrow" only repeats it.
    return !parts.weekend && !parts.holiday && !parts.season && (parts.day || !parts.month);
  }
  if (steps_by(parts, Grain::month) &&
      (in_year || (parts.step.value_or(Step{}).by_quarters && parts.day))) {
    return false;
  }
  if (parts.day && !parts.month && (parts.year || steps_by(parts, Grain::year))) {
    return false;
  }
  // There are several Fridays in March.
  return !of_week || !names_months(parts) || parts.day || parts.holiday || parts.recurs();
}

/// Whether the parts name at most a week, so that a time of day can go with them.
bool names_days(const TimeParts& parts) {
  return parts.day || parts.holiday || parts.nth || !names_months(parts) || parts.recurs() ||
         (parts.portion && parts.portion <= Portion::end);
}

/// Whether the parts name one day, or a day of the week.
bool names_a_day(const TimeParts& parts) {
  return parts.day || parts.weekdays.any() || steps_by(parts, Grain::day) ||
         (parts.holiday && !parts.weekend) ||
         (parts.from_now && parts.from_now->grain >= Grain::day);
}

bool can_recur(const TimeParts& parts) {
  if (parts.from_now || parts.offset || parts.which || parts.whole_week || parts.same_time ||
      parts.season || (parts.stretch && parts.stretch->total_seconds() <= 0)) {
    return false;
  }
  const bool is_day_of_month =
      parts.portion <= Portion::end && repeats_by(parts, Grain::month) && !parts.day;
  if (parts.portion && parts.portion != Portion::rest && !is_day_of_month) {
    return false;
  }
  if (parts.holiday) {
    return parts.holiday->rule == Holiday::Rule::date && !parts.weekend && parts.weekdays.none();
  }
  const bool of_week = parts.weekdays.any() || parts.weekend;
  if (parts.day && of_week) {
    return false;
  }
  if (parts.repeat && parts.repeat->interval > 1 && of_week &&
      (parts.repeat->unit ? parts.repeat->unit == Grain::day : parts.weekdays == working_days)) {
    return false;  // No rule skips every other one of some days.
  }
  if (!parts.repeat || !parts.repeat->unit) {
    return (of_week || parts.day || (parts.has_time_of_day() && !parts.nth)) &&
           !steps_by(parts, Grain::day);
  }
  const Grain unit = *parts.repeat->unit;
  if (unit == Grain::day && parts.weekday() && !parts.plural) {
    return false;
  }
  if (unit < Grain::day) {
    return !parts.nth && !parts.plural && !parts.weekend && parts.weekdays.count() < 2;
  }
  if (steps_by(parts, Grain::day) || (parts.nth && (!of_week || unit < Grain::month))) {
    return false;
  }
  return unit >= Grain::month
             ? (!of_week || parts.nth) && (unit == Grain::month || parts.month || !parts.day)
             : !parts.day;
}

/// A rule has each of its minutes in each of its hours.
bool has_two_clocks_of_one_rule(const TimeParts& parts) {
  if (!parts.clock || !parts.second_clock || parts.relation || parts.offset) {
    return false;
  }
  const Clock& one = *parts.clock;
  const Clock& other = *parts.second_clock;
  const bool same_hour = one.either_half || other.either_half ? one.hour % 12 == other.hour % 12
                                                              : one.hour == other.hour;
  return one.early + other.early + one.second + other.second == 0 && one.hour < 24 &&
         other.hour < 24 && same_hour != (one.minute == other.minute);
}

/// Whether its portion is a part of something that has one.
bool has_whole(const TimeParts& parts) {
  if (!parts.portion || parts.recurs()) {
    return true;
  }
  if (parts.from_now || parts.stretch || parts.offset) {
    return false;
  }
  if (parts.portion >= Portion::early) {
    return parts.clock ? parts.day_part && parts.portion <= Portion::late : true;
  }
  const bool is_short = names_a_day(parts) || !parts.has_date();
  return !is_short || (!parts.clock && (parts.day_part || parts.portion == Portion::end));
}

}  // namespace

bool TimeParts::merge(const TimeParts& next) {
  if (next.offset && next.binding == Binding::to_previous &&
      (holiday || day || !names_a_day(*this))) {
    // "Friday week" is a week after it, but "Christmas week" is the one that holds it.
    whole_week = true;
    return holiday.has_value();
  }
  const bool names_some = has_date() || has_time_of_day();
  // "Two days after" and "next" stand before the date that they bear on.
  bool clash = (next.offset && names_some && next.binding != Binding::to_previous) ||
               (next.which && next.binding != Binding::to_previous &&
                (weekdays.any() || weekend || month || holiday || season)) ||
               (weekend && next.weekend) || (zone != nullptr && next.zone != nullptr) ||
               (weekdays.any() && next.weekdays.any() && !ends_in_weekday) ||
               (next.ends_in_weekday && next.binding == Binding::to_previous && !ends_in_weekday);
  // Within a time, as in "tomorrow before noon", a relation bears only on the time of day.
  if (next.relation && next.binding == Binding::to_next) {
    clash |= clock.has_value();
  } else if (relation && binding == Binding::to_next && (names_some || repeat)) {
    clash |= !next.has_time_of_day() || next.has_date();
  } else if (relation && repeat && repeat->unit && repeat->unit <= Grain::day) {
    clash |= next.has_date();  // In "every day until 5 pm Friday", Friday is of the limit.
  }
  const auto take = [&]<typename Part>(std::optional<Part> TimeParts::* part) {
    if (next.*part) {
      clash |= (this->*part).has_value();
      this->*part = next.*part;
    }
  };
  for (const auto part : {&TimeParts::year, &TimeParts::month, &TimeParts::season, &TimeParts::day,
                          &TimeParts::nth}) {
    take(part);
  }
  for (const auto part : {&TimeParts::from_now, &TimeParts::offset, &TimeParts::stretch}) {
    take(part);
  }
  take(&TimeParts::holiday);
  take(&TimeParts::step);
  take(&TimeParts::which);
  take(&TimeParts::portion);
  clash |= next.second_clock && !clock && !next.clock;
  take(&TimeParts::clock);
  take(&TimeParts::second_clock);
  // These may be said twice: "tonight at 8 in the evening", "by six at the latest".
  if (day_part != next.day_part) {
    take(&TimeParts::day_part);
  }
  if (relation != next.relation) {
    take(&TimeParts::relation);
  }
  if (!repeat || repeat->unit || repeat->interval > 1) {
    const bool only_echoes =
        repeat && next.repeat && !next.repeat->unit && next.repeat->interval == 1;
    if (!only_echoes) {
      take(&TimeParts::repeat);
    }
  } else if (next.repeat) {
    repeat = next.repeat;
  }
  weekdays |= next.weekdays;
  except |= next.except;
  zone = next.zone != nullptr ? next.zone : zone;
  for (const auto flag :
       {&TimeParts::weekend, &TimeParts::whole_week, &TimeParts::plural, &TimeParts::looks_back,
        &TimeParts::same_time, &TimeParts::is_shift, &TimeParts::is_strict}) {
    this->*flag |= next.*flag;
  }
  binding = next.binding == Binding::to_next ? Binding::to_next : Binding::free;
  ends_in_weekday = next.ends_in_weekday;
  return !clash;
}

bool TimeParts::has_date() const {
  return year || month || season || day || weekdays.any() || holiday || step || weekend ||
         from_now || stretch;
}

bool TimeParts::recurs() const {
  // "At six for the next three days" is each of them.
  return repeat || (stretch && clock && stretch->grain >= Grain::day) ||
         (plural && !which && !steps_by(*this, Grain::day));
}

std::optional<int> TimeParts::weekday() const {
  return weekdays.count() == 1 ? std::optional(1 + std::countr_zero(weekdays.to_ulong()))
                               : std::nullopt;
}

bool TimeParts::is_time() const {
  if (binding != Binding::free || starts_then || !is_near(from_now) || !is_near(offset) ||
      !is_near(stretch) || (clock && day_part && !agrees(*clock, *day_part)) ||
      (zone != nullptr && !clock) || !has_whole(*this) || !is_date(*this)) {
    return false;
  }
  if (second_clock && !has_two_clocks_of_one_rule(*this)) {
    return false;
  }
  if (recurs()) {
    return can_recur(*this) && !looks_back;
  }
  const bool of_day = has_time_of_day();
  const bool named_date = year || month || season || day || holiday || step || weekend;
  if (except.any() || (which && weekdays == working_days) ||
      (weekdays.count() > 1 && (day || holiday || offset || from_now || relation || portion ||
                                which > Which::next || steps_by(*this, Grain::day)))) {
    return false;
  }
  if (stretch) {
    return !(named_date || weekdays.any() || of_day || from_now || offset || which);
  }
  if (same_time && (clock || day_part || !has_date())) {
    return false;
  }
  if (from_now) {
    return !named_date && !which && !offset && !whole_week &&
           (!(of_day || weekdays.any()) || from_now->grain >= Grain::day);
  }
  if (which &&
      (step || year || !(weekdays.any() || weekend || month || season || holiday || day))) {
    return false;
  }
  if ((offset && offset->grain < Grain::day && !clock) || (whole_week && !names_a_day(*this))) {
    return false;
  }
  return (has_date() || of_day) && (!(of_day || offset) || names_days(*this));
}

TimePhrase TimePhrase::between(const TimeParts& from, const TimeParts& until, bool is_limit) {
  const std::optional<int> first = from.weekday();
  const std::optional<int> last = until.weekday();
  // "At six, Monday to Friday" and "Monday to Friday at six", but not "Friday at six to Sunday".
  const bool is_led_by_time =
      from.has_time_of_day() && from.ends_in_weekday && !until.has_time_of_day();
  const bool is_working_week =
      first == 1 && last >= 4 && !is_limit && until.has_time_of_day() && !from.has_time_of_day();
  if (first && last && (is_led_by_time || is_working_week || from.recurs() || until.recurs())) {
    TimeParts days = from;
    days.ends_in_weekday = days.plural = true;
    days.starts_then = false;
    for (int day = *first; day != *last; day = (day % 7) + 1) {
      days.weekdays.set(day - 1);
    }
    if (days.merge(until) && !days.day && !days.which) {
      return {days};
    }
  }
  return {from, until};
}

bool TimePhrase::is_time() const {
  if (!until) {
    return from.is_time();
  }
  if (!from.is_time() || !until->is_time() || from.relation || until->stretch ||
      from.second_clock || until->second_clock ||
      (from.zone != nullptr && until->zone != nullptr && from.zone != until->zone) ||
      (from.month && from.month == until->month && from.year == until->year && until->day &&
       until->day < from.day) ||
      from.weekdays.count() + until->weekdays.count() > (from.recurs() ? 8U : 2U)) {
    return false;
  }
  // In "move tomorrow to 7 am" there is no stretch.
  const bool alike = from.from_now || from.clock.has_value() == until->clock.has_value();
  if (from.recurs() || until->recurs()) {
    const bool is_bound = from.recurs() && !until->recurs() && until->has_date() && !until->clock;
    const bool is_often = from.repeat && from.repeat->unit && from.repeat->unit < Grain::day;
    if (is_often) {
      return !until->recurs() && until->weekdays.count() < 2;
    }
    return is_bound ||
           (alike && from.clock &&
            (until->recurs() ? !from.has_date() || !until->has_date() : !until->has_date()));
  }
  const bool only_a_year = from.year && !from.month && !from.holiday && !from.season;
  return alike && (!only_a_year || until->year) && !from.stretch && !until->relation;
}

bool TimePhrase::is_only_time_of_day() const {
  const auto is_so = [](const TimeParts& parts) {
    return parts.has_time_of_day() && !parts.has_date() && !parts.recurs();
  };
  return is_so(from) && (!until || is_so(*until));
}

std::optional<TimePhrase> TimePhrase::on(const TimePhrase& days) const {
  TimePhrase placed{days.from, until};
  if (days.from.relation || (until && days.until) || !placed.from.merge(from)) {
    return std::nullopt;
  }
  if (days.until) {
    placed.from.ends_in_weekday = true;
    placed = between(placed.from, *days.until);
  }
  return placed.is_time() ? std::optional(placed) : std::nullopt;
}

}  // namespace espalier::values
