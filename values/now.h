#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace espalier {

/// A time on the speaker's own clock.
using LocalTime = std::chrono::local_seconds;

/// The moment from which times are resolved.
struct Now {
  LocalTime time;
  /// From UTC. It is copied into results, and plays no other part.
  std::optional<std::chrono::minutes> offset = std::nullopt;

  /// This machine's local time, without an offset.
  static Now from_clock();

  /// Reads ISO 8601: a date, perhaps with a time and an offset. Nothing if it is malformed.
  static std::optional<Now> read(std::string_view text);

  /// The same, but it throws Error with an example.
  static Now parse(std::string_view text);

  /// `moment` in ISO 8601, with this offset if there is one.
  std::string print(LocalTime moment) const;

  bool operator==(const Now&) const = default;
};

}  // namespace espalier
