#include "values/resolve_time.h"

#include "values/recurrence.h"

namespace espalier::values {
namespace {

/// On the clocks of `now`. Nothing if a year's four digits cannot hold it.
std::optional<TimeRange> range_of(const Interval& reading, const Now& now) {
  constexpr Day first_day{std::chrono::year(0) / 1 / 2};
  constexpr Day last_day{std::chrono::year(9999) / 12 / 31};
  if (reading.start < first_day || reading.start >= reading.end || reading.end > last_day) {
    return std::nullopt;
  }
  Now start = now.at(reading.start);
  // In an hour that the clocks repeat, what is still to come is in its second round.
  if (reading.is_elapsed || (reading.start >= now.time && start.instant() < now.instant())) {
    start = now.after(reading.start - now.time);
  }
  const auto length = reading.end - reading.start;
  Now end = reading.is_elapsed || length <= std::chrono::hours(1) ? start.after(length)
                                                                  : now.at(reading.end);
  if (end.instant() <= start.instant()) {
    end = start.after(length);  // The clocks skip all of it.
  }
  return TimeRange{start.print(), end.print(), reading.grain};
}

}  // namespace

std::optional<Resolved> resolve_time(TimePhrase phrase, const Now& now, Preference preference) {
  const TimeZone* const spoken =
      phrase.until && phrase.until->zone != nullptr ? phrase.until->zone : phrase.from.zone;
  const Now there = spoken != nullptr ? now.in(*spoken) : now;
  // "Tomorrow" is the speaker's.
  for (TimeParts* parts : {&phrase.from, phrase.until ? &*phrase.until : nullptr}) {
    if (parts != nullptr && parts->step && parts->step->unit == Grain::day) {
      parts->step->count += static_cast<int>((day_of(now.time) - day_of(there.time)).count());
    }
  }
  Resolved resolved{.type = ValueType::time, .relation = phrase.from.relation};
  Intervals readings;
  if (has_occurrences(phrase)) {
    auto [rule, next] = occurrences_of(phrase, there.time, preference);
    // The start gives every occurrence its time of day, so it cannot be one that the clocks skip.
    if (!next.empty() && !next.front().is_elapsed && rule.frequency >= Grain::day && !rule.count &&
        there.at(next.front().start).time != next.front().start) {
      next = occurrences_of(phrase, next.front().start + std::chrono::seconds(1), preference).next;
      std::erase_if(next,
                    [&](const Interval& time) { return rule.until && time.start > rule.until; });
    }
    readings = std::move(next);
    resolved.recurrence = rule.print(there);
    if (rule.frequency < Grain::day) {
      resolved.relation.reset();  // The rule has taken it in.
    }
  } else {
    readings = readings_of(phrase, there.time, preference);
  }
  for (const Interval& reading : readings) {
    if (std::optional<TimeRange> range = range_of(reading, there)) {
      (resolved.time.start.empty() ? resolved.time : resolved.others.emplace_back()) =
          *std::move(range);
    }
  }
  if (resolved.time.start.empty()) {
    return std::nullopt;
  }
  resolved.now = now.print_with_zone();
  return resolved;
}

}  // namespace espalier::values
