#include "values/recurrence.h"

#include <fmt/ranges.h>
#include <algorithm>
#include <array>
#include <utility>

#include "io/strings.h"

namespace espalier::values {
namespace {

namespace chrono = std::chrono;

/// The 29th of February can be eight years off.
constexpr chrono::days furthest_occurrence{3000};

/// The days that a rule is for, whatever it is bounded by.
Recurrence rule_of(const TimeParts& parts) {
  const Repeat repeat = parts.repeat.value_or(Repeat{});
  Recurrence rule{.interval = repeat.interval, .month_day = parts.day, .nth = parts.nth};
  rule.weekdays = parts.weekend ? ~working_days : parts.weekdays;
  if (parts.except.any()) {
    rule.weekdays = (rule.weekdays.any() ? rule.weekdays : ~Weekdays()) & ~parts.except;
  }
  if (parts.portion && parts.portion <= Portion::end) {
    rule.month_day = std::array{1, 15, -1}[static_cast<int>(*parts.portion)];
  }
  if (parts.holiday) {
    rule.month = parts.holiday->month;
    rule.month_day = parts.holiday->day;
  } else if (parts.day || parts.nth || repeat.unit == Grain::year) {
    rule.month = parts.month;
  }
  if (rule.nth == 2 && !repeat.unit && !rule.month && !parts.step) {
    // "Every second Tuesday", with no word of a month.
    rule.nth.reset();
    rule.interval = 2;
  }
  const Grain shown = rule.month                   ? Grain::year
                      : rule.month_day || rule.nth ? Grain::month
                      : rule.weekdays.any()        ? Grain::week
                                                   : Grain::day;
  rule.frequency = repeat.unit.value_or(shown);
  if (rule.frequency == Grain::day && rule.interval == 1) {
    rule.frequency = shown;
  }
  return rule;
}

/// The dates that `parts` keep a `rule` within, as "this week" and "in June" do.
TimeParts window_of(const TimeParts& parts, const Recurrence& rule) {
  TimeParts window{.year = parts.year,
                   .month = rule.month ? std::nullopt : parts.month,
                   .step = parts.step && !parts.step->may_go_on ? parts.step : std::nullopt,
                   .stretch = parts.stretch};
  if (parts.which == Which::next) {
    window.step = Step{Grain::week, 1};
  }
  return window;
}

class Scheduler {
 public:
  Scheduler(const TimePhrase& phrase, LocalTime now, Preference preference)
      : parts_(phrase.from), until_(phrase.until), now_(now), preference_(preference) {
    if (preference.leaning == Leaning::past) {
      preference_.leaning = Leaning::none;
    }
    // "From 9 to 5 every day" has its days at the end.
    if (until_ && !parts_.recurs() && until_->recurs()) {
      const TimeParts start = std::exchange(parts_, *until_);
      until_ = {.clock = parts_.clock, .day_part = parts_.day_part};
      parts_.clock = start.clock;
      parts_.day_part = start.day_part;
    }
    found_.rule = rule_of(parts_);
  }

  Occurrences all() && {
    if (found_.rule.frequency < Grain::day) {
      schedule_within_days();
    } else if (parts_.clock && parts_.second_clock) {
      schedule_twice_a_day(*parts_.clock, *parts_.second_clock);
    } else {
      schedule_by_days();
    }
    std::erase_if(found_.next, [&](const Interval& time) {
      return found_.rule.until && time.start > *found_.rule.until;
    });
    return std::move(found_);
  }

 private:
  std::optional<Interval> first_reading(const TimeParts& parts, LocalTime from) const {
    const Intervals readings = readings_of({parts}, from, preference_);
    return readings.empty() ? std::nullopt : std::optional(readings.front());
  }

  void end_at(LocalTime moment) {
    found_.rule.until = std::min(found_.rule.until.value_or(moment), moment);
  }

  /// Ends the rule where its bounds do, and returns when it may first occur.
  LocalTime apply_bounds(const TimeParts& window) {
    LocalTime earliest = now_;
    if (const auto within = window.has_date() ? first_reading(window, now_) : std::nullopt) {
      earliest = std::max(earliest, within->start);
      end_at(within->end - chrono::seconds(1));
    }
    const bool is_bound = until_ && until_->has_date() && !until_->clock;
    if (const auto bound = is_bound ? first_reading(*until_, earliest) : std::nullopt) {
      if (until_->relation == Relation::after) {
        earliest = std::max(earliest, until_->is_strict ? bound->end : bound->start);
      } else {
        end_at((until_->is_strict ? bound->start : bound->end) - chrono::seconds(1));
      }
    }
    return earliest;
  }

  /// The times that an occurrence on `day` could have, the likelier first.
  Intervals times_of(Day day) const {
    if (!parts_.has_time_of_day()) {
      return {one(Grain::day, day)};
    }
    if (until_ && until_->clock) {
      const TimeParts on_day{.step = Step{}, .clock = parts_.clock, .day_part = parts_.day_part};
      return readings_of({on_day, until_}, day + night_ends, preference_);
    }
    Intervals times = times_on(day, parts_);
    std::ranges::stable_partition(
        times, [&](const Interval& time) { return is_likely_hour(time.start, preference_); });
    return times;
  }

  void schedule_by_days() {
    Recurrence& rule = found_.rule;
    const LocalTime earliest = apply_bounds(window_of(parts_, rule));
    if (!parts_.recurs() && !rule.until) {
      rule.count = static_cast<int>(rule.weekdays.count());
    }
    const bool is_moment = parts_.clock && !(until_ && until_->clock);
    const std::size_t halves = times_of(day_of(earliest)).size();
    // Last night's may still be to come.
    const Day first = day_of(earliest) - chrono::days(earliest == now_ && is_moment ? 1 : 0);
    bool is_past_midnight = false;
    for (std::size_t half = 0; half < halves; ++half) {
      for (Day day = first; day < earliest + furthest_occurrence; day += chrono::days(1)) {
        const Intervals times = rule.falls_on(day) ? times_of(day) : Intervals();
        if (half < times.size() &&
            (is_moment ? times[half].start >= earliest : times[half].end > earliest)) {
          is_past_midnight |= found_.next.empty() && day_of(times[half].start) > day;
          found_.next.push_back(times[half]);
          break;
        }
      }
    }
    // "At nine for three days" begins tomorrow, if nine is over.
    const bool begins_later = !found_.next.empty() && rule.falls_on(day_of(now_)) &&
                              day_of(found_.next.front().start) > day_of(now_);
    if (parts_.stretch && begins_later && rule.until) {
      *rule.until += chrono::days(1);
    }
    if (is_past_midnight && (rule.weekdays.any() || rule.month_day)) {
      move_past_midnight();
    }
  }

  /// Settles the half of the day of each. Two times are said in their order.
  void settle(Clock& one, Clock& other) {
    const auto likely_hour = [&](const Clock& clock) {
      parts_.clock = clock;
      const LocalTime likely = times_of(Day()).front().start;
      return static_cast<int>(floor<chrono::hours>(likely - day_of(likely)).count());
    };
    const auto is_close = [&] {
      constexpr int day = 24 * 60;
      return (day + (60 * (other.hour - one.hour)) + other.minute - one.minute) % day <= day / 2;
    };
    Clock& open = other.either_half ? other : one;
    const bool follows = open.either_half && !parts_.day_part;
    one.hour = likely_hour(one);
    other.hour = likely_hour(other);
    if (follows && !is_close()) {
      open.hour = (open.hour + 12) % 24;
    }
    one.either_half = other.either_half = false;
  }

  void schedule_twice_a_day(Clock one, Clock other) {
    settle(one, other);
    if (one.hour != other.hour && one.minute != other.minute) {
      return;
    }
    parts_.day_part.reset();
    parts_.second_clock.reset();
    const bool is_once = !parts_.recurs() && parts_.weekdays.count() < 2;
    Intervals firsts;
    for (const Clock& clock : {one, other}) {
      parts_.clock = clock;
      found_.rule = rule_of(parts_);
      if (is_once) {
        found_.next = readings_of({parts_}, now_, preference_);
      } else {
        schedule_by_days();
      }
      if (!found_.next.empty()) {
        firsts.push_back(found_.next.front());
        found_.next.clear();
      }
    }
    Recurrence& rule = found_.rule;
    rule = is_once ? Recurrence{.count = 1} : rule;
    rule.count = rule.count ? std::optional(2 * *rule.count) : std::nullopt;
    rule.hours = {one.hour, other.hour};
    rule.minutes = {one.minute, other.minute};
    std::ranges::sort(firsts, {}, &Interval::start);
    if (firsts.size() == 2 && (!is_once || firsts[1].start - firsts[0].start < chrono::days(1))) {
      found_.next = {firsts.front()};
    }
  }

  /// "Every Friday at midnight" falls on Saturdays.
  void move_past_midnight() {
    Recurrence& rule = found_.rule;
    rule.weekdays = (rule.weekdays << 1) | (rule.weekdays >> 6);
    if (rule.month_day) {
      rule.month_day = *rule.month_day < 0 ? 1 : *rule.month_day + 1;
    }
    const bool can_say_it = !rule.nth && rule.falls_on(day_of(found_.next.front().start));
    found_.next.resize(can_say_it ? 1 : 0);
  }

  /// "Every ten minutes", perhaps from one time to another.
  void schedule_within_days() {
    Recurrence& rule = found_.rule;
    const Duration gap = Duration::of(rule.frequency).times(rule.interval);
    rule = {rule.frequency, rule.interval};
    TimeParts when = parts_;
    when.repeat.reset();
    when.stretch.reset();
    Interval next{after(now_, gap), after(now_, gap) + chrono::seconds(1), Grain::second, true};
    const bool is_limit = when.relation == Relation::before;
    if (when.has_date() || when.has_time_of_day()) {
      const bool is_range = when.clock && until_ && until_->clock;
      const Intervals within =
          readings_of({when, is_range ? until_ : std::nullopt}, now_, preference_);
      if (within.empty()) {
        return;
      }
      const Interval& first = within.front();
      if (is_limit) {
        end_at(first.start);
      } else if (first.start >= now_) {
        next = one(when.clock ? std::min(when.clock->grain, rule.frequency) : Grain::second,
                   first.start);
      } else if (when.clock) {
        const chrono::seconds step = after(now_, gap) - now_;
        next =
            one(std::min(when.clock->grain, rule.frequency),
                first.start + (step * ((now_ - first.start + step - chrono::seconds(1)) / step)));
      }
      if (!is_limit && (is_range || !when.clock)) {
        end_at(first.end - chrono::seconds(is_range ? 0 : 1));
      }
    }
    if (parts_.stretch) {
      end_at(after(next.is_elapsed ? now_ : next.start, *parts_.stretch));
    }
    if (const auto bound = until_ && !rule.until ? first_reading(*until_, now_) : std::nullopt) {
      if (until_->relation != Relation::after) {
        end_at(until_->clock ? bound->start : bound->end - chrono::seconds(1));
      } else if (bound->start >= now_) {
        next = one(Grain::second, bound->start);
      }
    }
    found_.next = {next};
  }

  TimeParts parts_;
  std::optional<TimeParts> until_;
  LocalTime now_;
  Preference preference_;
  Occurrences found_;
};

}  // namespace

bool Recurrence::falls_on(Day day) const {
  const chrono::year_month_day date(day);
  const chrono::weekday weekday(day);
  const Interval own_month = one(Grain::month, Day(date.year() / date.month() / 1));
  if (month_day && (*month_day > 0 ? date.day() != chrono::day(*month_day)
                                   : day + chrono::days(1) != own_month.end)) {
    return false;
  }
  return (!month || date.month() == chrono::month(*month)) &&
         (weekdays.none() || weekdays[weekday.iso_encoding() - 1]) &&
         (!nth || nth_weekday(own_month, *nth, weekday) == day);
}

std::string Recurrence::print(const Now& now) const {
  constexpr std::array frequencies = {"SECONDLY", "MINUTELY", "HOURLY", "DAILY",
                                      "WEEKLY",   "MONTHLY",  "YEARLY"};
  constexpr std::array days = {"MO", "TU", "WE", "TH", "FR", "SA", "SU"};
  std::string rule = fmt::format("FREQ={}", frequencies[static_cast<int>(frequency)]);
  const auto append = [&](const char* name, const std::optional<int>& value) {
    rule += value ? fmt::format(";{}={}", name, *value) : "";
  };
  append("INTERVAL", interval > 1 ? std::optional(interval) : std::nullopt);
  append("BYMONTH", month);
  append("BYMONTHDAY", month_day);
  std::vector<std::string> named;
  for (std::size_t day = 0; day < days.size(); ++day) {
    if (weekdays[day]) {
      named.push_back(fmt::format("{}{}", nth ? std::to_string(*nth) : "", days[day]));
    }
  }
  rule += named.empty() ? "" : ";BYDAY=" + join(named, ",");
  rule += hours.size() > 1 ? fmt::format(";BYHOUR={}", fmt::join(hours, ",")) : "";
  rule += minutes.size() > 1 ? fmt::format(";BYMINUTE={}", fmt::join(minutes, ",")) : "";
  append("COUNT", count);
  if (until) {
    // It is in UTC, unless the start has no offset either.
    std::string last = Now{LocalTime(now.at(*until).instant().time_since_epoch())}.print();
    std::erase_if(last, [](char mark) { return mark == '-' || mark == ':'; });
    rule += fmt::format(";UNTIL={}{}", last, now.offset ? "Z" : "");
  }
  return rule;
}

bool has_occurrences(const TimePhrase& phrase) {
  return phrase.from.recurs() || phrase.from.weekdays.count() > 1 || phrase.from.second_clock ||
         (phrase.until && phrase.until->recurs());
}

Occurrences occurrences_of(const TimePhrase& phrase, LocalTime now, Preference preference) {
  return Scheduler(phrase, now, preference).all();
}

}  // namespace espalier::values
