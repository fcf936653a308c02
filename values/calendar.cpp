#include "values/calendar.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <ranges>
#include <utility>

namespace espalier::values {
namespace {

namespace chrono = std::chrono;

/// Chooses among what some parts could mean.
class Chooser {
 public:
  Chooser(LocalTime now, Preference preference) : now_(now), preference_(preference) {}

  Intervals readings(const TimeParts& parts) const {
    if (parts.looks_back && preference_.leaning != Leaning::past) {
      Intervals all = Chooser(now_, {Leaning::past}).readings(parts);
      std::erase_if(all, [&](const Interval& reading) { return reading.start > now_; });
      return all;
    }
    const bool is_bare = !parts.has_date() && !parts.offset && !looks_back();
    if (is_bare && parts.relation == Relation::after && parts.clock) {
      // At twenty past, "after ten" is under way.
      return Chooser(now_ - chrono::minutes(59), preference_).of_dates(parts);
    }
    if (is_bare && parts.portion == Portion::rest && parts.day_part == evening &&
        now_ < day_of(now_) + night_ends) {
      return {{now_, day_of(now_) + chrono::hours(morning.from), Grain::second}};
    }
    if (parts.stretch) {
      const bool by_days = parts.stretch->grain >= Grain::day;
      const LocalTime near = by_days ? day_of(now_) : now_;
      const LocalTime far = after(near, *parts.stretch);
      return {{std::min(near, far), std::max(near, far), by_days ? Grain::day : Grain::second,
               !by_days}};
    }
    if (parts.from_now && parts.from_now->grain < Grain::day) {
      const LocalTime start = after(now_, *parts.from_now);
      return {{start, start + chrono::seconds(1), Grain::second, true}};
    }
    Intervals all = of_any_week(with_time_of_day(parts));
    for (Interval& reading : all) {
      reading = parts.offset ? moved(reading, *parts.offset, parts.clock.has_value())
                             : cut_at_now(reading, parts.portion);
    }
    return all;
  }

 private:
  bool looks_back() const { return preference_.leaning == Leaning::past; }

  /// Whether `reading` is on the side of now that is looked at. One that is under way is on both.
  bool is_in_view(const Interval& reading, bool is_clock) const {
    if (looks_back()) {
      return reading.start <= now_;
    }
    return is_clock ? reading.start >= now_ : reading.end > now_;
  }

  /// Puts "this time", "late" and "the end of" a day into the clock or the part of the day.
  TimeParts with_time_of_day(TimeParts parts) const {
    if (parts.same_time) {
      const chrono::hh_mm_ss clock(now_ - day_of(now_));
      parts.clock = {static_cast<int>(clock.hours().count()),
                     static_cast<int>(clock.minutes().count()), 0, Grain::minute};
      if (parts.step && parts.step->unit > Grain::day && !parts.day && parts.weekdays.none()) {
        parts.from_now = Duration::of(parts.step->unit).times(parts.step->count);
      }
    }
    if (!parts.portion || parts.portion > Portion::late) {
      return parts;
    }
    TimeParts whole = parts;
    whole.portion.reset();
    const Intervals dates = dates_around(whole, day_of(now_));
    if (dates.empty() || dates.front().end - dates.front().start > chrono::days(1)) {
      return parts;
    }
    if (!whole.day_part && parts.portion == Portion::end) {
      whole.clock = {23, 59, 59, Grain::second};
    } else if (!whole.day_part) {
      whole.day_part = std::array{morning, midday, evening}[static_cast<int>(*parts.portion) % 3];
    } else if (!whole.clock) {
      const int third = (whole.day_part->to - whole.day_part->from) / 3;
      const int from = whole.day_part->from + (third * (static_cast<int>(*parts.portion) % 3));
      whole.day_part = {from, from + std::max(third, 1)};
    }
    return whole;
  }

  static Interval moved(const Interval& reading, const Duration& offset, bool is_clock) {
    const LocalTime start = after(reading.start, offset);
    const bool is_off_the_hour = std::fmod(offset.seconds, Duration::hour) != 0;
    const Grain finest = is_off_the_hour ? Grain::minute : Grain::day;
    return is_clock ? one(std::min({reading.grain, offset.grain, finest}), start)
                    : Interval{start, start + (reading.end - reading.start), reading.grain};
  }

  Interval cut_at_now(Interval reading, std::optional<Portion> portion) const {
    if (portion >= Portion::rest && reading.start < now_ && now_ < reading.end) {
      const bool by_days = reading.end - reading.start > chrono::days(1);
      reading.grain = by_days ? Grain::day : Grain::second;
      if (portion == Portion::rest) {
        reading.start = by_days ? day_of(now_) : now_;
      } else {
        reading.end = by_days ? day_of(now_) + chrono::days(1) : now_;
      }
    }
    return reading;
  }

  /// "Next Friday" is next week's, but to some it is the first to come. "Last Friday" is alike.
  Intervals of_any_week(const TimeParts& parts) const {
    const bool weekly = (parts.weekdays.any() || parts.weekend) && !parts.day && !parts.holiday;
    if (!weekly || parts.nth || (parts.which != Which::next && parts.which != Which::last)) {
      return of_dates(parts);
    }
    TimeParts by_week = parts;
    by_week.step = Step{Grain::week, parts.which == Which::next ? 1 : -1};
    by_week.which.reset();
    Intervals all = of_dates(by_week);
    for (const Interval& other : of_dates(parts)) {
      if (std::ranges::count(all, other) == 0) {
        all.push_back(other);
      }
    }
    return all;
  }

  Intervals of_dates(TimeParts parts) const {
    Day today = day_of(now_);
    if (parts.from_now) {
      today = day_of(after(now_, *parts.from_now));
      parts.step = Step{parts.weekdays.any() ? Grain::week : Grain::day, 0};
    }
    Intervals dates = dates_around(parts, today);
    pick(parts.which.value_or(Which::current), dates);
    if (looks_back()) {
      std::ranges::reverse(dates);
    }
    return parts.has_time_of_day() ? nearest_time(dates, parts)
                                   : nearest_date(dates, parts.which.has_value());
  }

  /// Keeps the one of `dates` that `which` picks, or all if it leaves the choice open.
  void pick(Which which, Intervals& dates) const {
    if (which == Which::next || which == Which::coming) {
      std::erase_if(dates, [&](const Interval& date) { return date.start <= now_; });
      dates.resize(std::min<std::size_t>(dates.size(), 1));
    } else if (which != Which::current) {
      std::erase_if(dates, [&](const Interval& date) { return date.end > now_; });
      dates.erase(dates.begin(), dates.end() - std::min<std::ptrdiff_t>(std::ssize(dates), 1));
    }
  }

  /// The first of `dates` in view, and the likeliest other: mostly the one before it, but not if
  /// the phrase `looks_ahead`, as "this weekend" does.
  Intervals nearest_date(const Intervals& dates, bool looks_ahead) const {
    const auto nearest =
        std::ranges::find_if(dates, [&](const Interval& date) { return is_in_view(date, false); });
    if (dates.size() < 2 || nearest == dates.end()) {
      return dates;
    }
    const bool is_under_way = nearest->start <= now_ && now_ < nearest->end;
    const auto other =
        looks_ahead || is_under_way || nearest == dates.begin() ? nearest + 1 : nearest - 1;
    return other == dates.end() ? Intervals{*nearest} : Intervals{*nearest, *other};
  }

  Intervals times_of(Day day, const TimeParts& parts) const {
    Intervals times = times_on(day, parts);
    for (Interval& time : times) {
      const bool this_night = parts.step && day == day_of(now_) && now_ < day + night_ends;
      if (this_night && parts.clock && time.start - chrono::days(1) > now_) {
        time = one(time.grain, time.start - chrono::days(1));
      }
    }
    return times;
  }

  /// The nearest time of day on any of `dates`, and the others that the words allow beside it.
  Intervals nearest_time(const Intervals& dates, const TimeParts& parts) const {
    const auto in_view = [&](const Interval& time) {
      return is_in_view(time, parts.clock.has_value());
    };
    Intervals times;
    std::size_t halves = 1;
    for (const Interval& date : dates) {
      for (Day day = day_of(date.start); day < date.end; day += chrono::days(1)) {
        if (parts.has_date() && std::ranges::any_of(times, in_view)) {
          break;
        }
        // With no date, the other half of the day may be tomorrow's.
        std::erase_if(times, std::not_fn(in_view));
        const Intervals more = times_of(day, parts);
        halves = more.size();
        times.insert(times.end(), more.begin(), more.end());
      }
    }
    std::ranges::stable_sort(times, {}, [&](const Interval& time) {
      return std::pair(!in_view(time), chrono::abs(time.start - now_));
    });
    times.resize(std::min(times.size(), halves));
    if (times.size() == 2 && in_view(times[0]) == in_view(times[1]) &&
        is_passed_over(times[0], parts.has_date())) {
      std::swap(times[0], times[1]);
    }
    add_this_morning(parts, times);
    return times;
  }

  /// Whether the `nearer` of two halves of the day is the less likely.
  bool is_passed_over(const Interval& nearer, bool has_date) const {
    // An alarm for the next hour is meant for then, whatever the hour.
    const bool leans =
        preference_.leaning == Leaning::morning && nearer.start - now_ > chrono::hours(1);
    // With no day, an alarm for two is for whichever two is next.
    const bool is_small_hour = !has_date &&
                               nearer.start - day_of(nearer.start) >= chrono::hours(1) &&
                               nearer.start - day_of(nearer.start) < chrono::hours(4);
    return (has_date || leans) && !is_small_hour && !is_likely_hour(nearer.start, preference_);
  }

  /// To someone who has not yet slept, "tomorrow" may be the day that has just begun.
  void add_this_morning(const TimeParts& parts, Intervals& times) const {
    const bool is_tomorrow = parts.step && parts.step->unit == Grain::day && parts.step->count == 1;
    if (is_tomorrow && !times.empty() && now_ < day_of(now_) + night_ends) {
      const auto [start, end, grain, is_elapsed] = times.front();
      if (const Interval today{start - chrono::days(1), end - chrono::days(1), grain};
          today.start > now_) {
        times.insert(times.begin() + 1, today);
      }
    }
  }

  LocalTime now_;
  Preference preference_;
};

/// How much of the calendar some parts settle by themselves.
enum class Anchoring { none, in_week_or_month, in_year, whole };

Anchoring anchoring_of(const TimeParts& parts) {
  if (parts.year || parts.step || parts.from_now || parts.which) {
    return Anchoring::whole;
  }
  if (parts.month || parts.holiday || parts.season) {
    return Anchoring::in_year;
  }
  return parts.has_date() ? Anchoring::in_week_or_month : Anchoring::none;
}

/// The stretch between two times, each of which takes from the other what it does not say.
class Range {
 public:
  Range(const TimeParts& from, const TimeParts& until, LocalTime now)
      : from_(from), until_(until), now_(now) {}

  Intervals readings(Preference preference) const {
    const Anchoring start = anchoring_of(from_);
    const Anchoring end = anchoring_of(until_);
    const bool leads_to_a_date = from_.weekday() && !from_.day && until_.weekdays.none();
    const bool by_its_end = end > start && !leads_to_a_date;
    Intervals all;
    for (const Interval& anchor : anchors(by_its_end ? until_ : from_, preference)) {
      const Intervals others = by_its_end ? starts_before(anchor) : ends_after(anchor);
      if (!others.empty()) {
        add(by_its_end ? others.front() : anchor, by_its_end ? anchor : others.front(), all);
      }
    }
    if (from_.clock && std::min(start, end) == Anchoring::none && !all.empty()) {
      // The 3 of "from 3 to 5 pm" is the nearer one.
      const auto length = [](const Interval& reading) { return reading.end - reading.start; };
      const auto shortest = length(std::ranges::min(all, {}, length));
      std::erase_if(all, [&](const Interval& reading) { return length(reading) > shortest; });
      put_likeliest_first(all, std::max(start, end) > Anchoring::none, preference);
    } else if (from_.day || from_.month || from_.holiday) {
      std::ranges::stable_partition(all, [&](const Interval& reading) {
        return reading.start <= now_ && now_ < reading.end;
      });
    }
    return all;
  }

 private:
  /// With no date, a stretch that is under way counts too.
  Intervals anchors(const TimeParts& parts, Preference preference) const {
    if (!parts.clock || parts.has_date()) {
      return Chooser(now_, preference).readings(parts);
    }
    Intervals all;
    for (const int count : {-1, 0, 1}) {
      std::ranges::copy(times_on(day_of(now_) + chrono::days(count), parts),
                        std::back_inserter(all));
    }
    return all;
  }

  Intervals starts_before(const Interval& end) const {
    return Chooser(end.start - chrono::seconds(1), {Leaning::past}).readings(from_);
  }

  Intervals ends_after(const Interval& start) const {
    const bool is_own = until_.step || until_.from_now || until_.which;
    const LocalTime past_start = from_.clock ? start.start + chrono::seconds(1) : start.end;
    return Chooser(is_own ? now_ : past_start, {Leaning::none}).readings(until_);
  }

  void add(const Interval& start, const Interval& end, Intervals& all) const {
    const Interval whole{start.start, until_.clock || end.is_elapsed ? end.start : end.end,
                         std::min(start.grain, end.grain)};
    if (end.start >= start.start && whole.end > whole.start &&
        std::ranges::count(all, whole) == 0) {
      all.push_back(whole);
    }
  }

  void put_likeliest_first(Intervals& all, bool has_date, Preference preference) const {
    const auto is_out_of_view = [&](const Interval& reading) {
      return preference.leaning == Leaning::past ? reading.start > now_ : reading.end <= now_;
    };
    if (!has_date) {
      std::erase_if(all, is_out_of_view);
    }
    const auto is_overnight = [](const Interval& reading) {
      return reading.end > day_of(reading.start) + chrono::days(1);
    };
    std::ranges::stable_sort(all, {}, [&](const Interval& reading) {
      return std::tuple(is_out_of_view(reading), is_overnight(reading),
                        has_date && !is_likely_hour(reading.start, preference),
                        has_date ? chrono::seconds(0) : chrono::abs(reading.start - now_));
    });
    // A later day's is no other reading.
    for (std::size_t at = all.size(); !has_date && at-- > 1;) {
      const auto is_same_hour = [&](const Interval& other) {
        return (all[at].start - other.start) % chrono::days(1) == chrono::seconds(0);
      };
      if (std::ranges::any_of(all | std::views::take(at), is_same_hour)) {
        all.erase(all.begin() + static_cast<std::ptrdiff_t>(at));
      }
    }
  }

  const TimeParts& from_;
  const TimeParts& until_;
  LocalTime now_;
};

}  // namespace

bool is_likely_hour(LocalTime start, Preference preference) {
  const chrono::hours hour = floor<chrono::hours>(start - day_of(start));
  chrono::hours first = preference.first_hour.value_or(chrono::hours(7));
  if (preference.leaning == Leaning::morning) {
    // An alarm "for the party" or "before bed" is still to wake someone.
    first = std::min(first, chrono::hours(4));
  }
  return hour >= first && hour < first + chrono::hours(12);
}

Intervals readings_of(const TimePhrase& phrase, LocalTime now, Preference preference) {
  return phrase.until ? Range(phrase.from, *phrase.until, now).readings(preference)
                      : Chooser(now, preference).readings(phrase.from);
}

}  // namespace espalier::values
