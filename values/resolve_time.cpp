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
  const Now start =
      reading.is_elapsed ? now.after(reading.start - now.time) : now.at(reading.start);
  const auto length = reading.end - reading.start;
  Now end = reading.is_elapsed || length <= std::chrono::hours(1) ? start.after(length)
                                                                  : now.at(reading.end);
  if (end.instant() <= start.instant()) {
    end = start.after(length);  // The clocks skip all of it.
  }
  return TimeRange{start.print(), end.print(), reading.grain};
}

}  // namespace

std::optional<Resolved> resolve_time(const TimePhrase& phrase, const Now& now, Leaning leaning) {
  const TimeZone* const spoken =
      phrase.until && phrase.until->zone != nullptr ? phrase.until->zone : phrase.from.zone;
  const Now there = spoken != nullptr ? now.in(*spoken) : now;
  Resolved resolved{.type = ValueType::time, .relation = phrase.from.relation};
  Intervals readings;
  if (has_occurrences(phrase)) {
    auto [rule, next] = occurrences_of(phrase, there.time, leaning);
    readings = std::move(next);
    resolved.recurrence = rule.print(there);
    if (rule.frequency < Grain::day) {
      resolved.relation.reset();  // The rule has taken it in.
    }
  } else {
    readings = readings_of(phrase, there.time, leaning);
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
