#pragma once

#include <cmath>

#include "values/rule.h"

// What the languages' durations, clocks and dates have in common.
namespace espalier::values {

/// So many of one unit.
struct Term {
  double count = 1;
  Duration unit;
};

inline const auto as_length =
    with([](Duration& value, const Term& read) { value = read.unit.times(read.count); });
inline const auto append_smaller =
    with([](Duration& value, const Duration& more) { return value.append(more); });

/// An action that sets the hour, which from 1 to 12 may be in either half of the day.
inline const auto set_hour = with([](Clock& clock, int hour) {
  clock.hour = hour;
  clock.either_half = hour >= 1 && hour <= 12;
});

inline const auto set_minute = with([](Clock& clock, int minute) {
  clock.minute = minute;
  clock.grain = Grain::minute;
});

inline const auto set_second = with([](Clock& clock, int second) {
  clock.second = second;
  clock.grain = Grain::second;
});

inline const auto set_early = with([](Clock& clock, int minutes) {
  clock.early = minutes;
  clock.grain = Grain::minute;
});

/// An action for "am" and "pm", which have yielded 0 and 12.
inline const auto set_half = with([](Clock& clock, int first_hour) {
  if (clock.hour > 12) {
    return first_hour == 12 && clock.hour < 24;
  }
  clock.hour = (clock.hour % 12) + first_hour;
  clock.either_half = false;
  return true;
});

/// An action for a weekday, from 1 for Monday.
inline const auto set_weekday = with([](TimeParts& parts, int weekday) {
  parts.weekdays.set(weekday - 1);
  parts.ends_in_weekday = true;
});

/// An action that makes a duration the time between occurrences, unless no rule could say it.
inline const auto set_repeat = with([](TimeParts& parts, const Duration& gap) {
  constexpr double most_units = 1e6;
  for (int unit = static_cast<int>(gap.grain); unit >= 0; --unit) {
    const double count = gap.total_seconds() / Duration::of(Grain{unit}).total_seconds();
    if (count >= 1 && count <= most_units && count == std::floor(count)) {
      parts.repeat = {Grain{unit}, static_cast<int>(count)};
      return true;
    }
  }
  return false;
});

/// An action that stores a duration in a member of TimeParts, times `sign`.
inline auto set_length(std::optional<Duration> TimeParts::* member, int sign) {
  return with(
      [=](TimeParts& parts, const Duration& length) { parts.*member = length.times(sign); });
}

inline Rule<int> am_or_pm() {
  return words<int>({{"am|a.m|a.m.|a m|a. m.|a . m .", 0}, {"pm|p.m|p.m.|p m|p. m.|p . m .", 12}});
}

/// 7:30 or 19:30:05. In 07:30 the nought says that the clock has 24 hours.
inline Rule<Clock> digital_clock() {
  const Rule<int> sixty = between(digit_run<2>(), 0, 59);
  return (between(digit_run<2>(), 0, 9)[set(&Clock::hour)] |
          between(digit_run<1, 2>(), 0, 24)[set_hour]) >>
         ':' >> sixty[set_minute] >> -(':' >> sixty[set_second]);
}

inline Rule<int> year_in_digits() {
  return between(digit_run<4>(), 1900, 2199);
}

/// 2026-12-27, 2026/12/27 or 2026.12.27.
inline Rule<TimeParts> year_first_date() {
  const auto mark = x3::standard::char_("-/.");
  return year_in_digits()[set(&TimeParts::year)] >> mark >>
         between(digit_run<1, 2>(), 1, 12)[set(&TimeParts::month)] >> mark >>
         between(digit_run<1, 2>(), 1, 31)[set(&TimeParts::day)];
}

/// "now", in which no time has passed.
inline TimeParts this_moment() {
  return {.from_now = Duration{.grain = Grain::second}};
}

/// Such words as "before", which stand before their time unless the `binding` says otherwise.
inline TimeParts related(Relation relation, Binding binding = Binding::to_next) {
  return {.relation = relation, .binding = binding};
}

inline TimeParts every(std::optional<Grain> unit, int interval = 1) {
  return {.repeat = Repeat{unit, interval}, .binding = unit ? Binding::free : Binding::to_next};
}

inline TimeParts days_on(int count, std::optional<DayPart> part = std::nullopt) {
  return {.step = Step{Grain::day, count}, .day_part = part};
}

}  // namespace espalier::values
