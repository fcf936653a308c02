#pragma once

#include <optional>

#include "values/time_zone.h"

namespace espalier {

/// A moment, such as the one from which times are resolved.
struct Now {
  LocalTime time;
  /// From UTC. There always is one if there is a zone.
  std::optional<std::chrono::minutes> offset = std::nullopt;
  const TimeZone* zone = nullptr;

  /// In this machine's zone.
  static Now from_clock();

  /// Reads ISO 8601: a date, perhaps with a time, an offset, and a zone as in RFC 9557. Nothing if
  /// it is malformed, or names a zone that there is not.
  static std::optional<Now> read(std::string_view text);

  /// The same, but it throws Error with the cause.
  static Now parse(std::string_view text);

  /// Without an offset, the clock counts as UTC.
  std::chrono::sys_seconds instant() const {
    return std::chrono::sys_seconds(time.time_since_epoch()) -
           offset.value_or(std::chrono::minutes(0));
  }

  /// When the same clocks show `other`.
  Now at(LocalTime other) const;

  /// When so much time has passed, whatever the clocks do meanwhile.
  Now after(std::chrono::seconds elapsed) const;

  /// The same moment on the clocks of `other`. Without an offset, it keeps its time of day.
  Now in(const TimeZone& other) const;

  /// In ISO 8601, with the offset if there is one.
  std::string print() const;

  /// The same with the zone, so that `read` gives it back.
  std::string print_with_zone() const;

  bool operator==(const Now&) const = default;
};

}  // namespace espalier
