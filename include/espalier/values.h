#pragma once

#include <optional>
#include <string>
#include <vector>

#include "espalier/error.h"

namespace espalier {

/// `@number`, `@ordinal`, `@percent`, `@duration` and `@time` in an ontology.
enum class ValueType { number, ordinal, percent, duration, time };

/// The unit in which a time was given.
enum class Grain { second, minute, hour, day, week, month, year };

/// A stretch of time in ISO 8601. `end` is exclusive.
struct TimeRange {
  std::string start;
  std::string end;
  Grain grain = Grain::second;

  bool operator==(const TimeRange&) const = default;
};

/// What some words mean as a value of a type.
struct Resolved {
  ValueType type = ValueType::number;
  /// The number, or a duration's seconds. A time has none.
  double value = 0;

  // Only for a time.
  /// The next one, where the words allow several.
  TimeRange time = {};
  /// The other likely readings.
  std::vector<TimeRange> others = {};
  /// The moment that the words were read at. Gold data may leave it empty.
  std::string now = {};

  bool operator==(const Resolved&) const = default;
};

/// What the whole of `text` means as a `type`, if it is one. `now` is ISO 8601, and by default the
/// clock. Throws Error if `now` is malformed or `language` lacks the type, and InputError if `text`
/// is not UTF-8 or is too long.
ESPALIER_API std::optional<Resolved> resolve(const std::string& text, ValueType type,
                                             const std::string& language = "en",
                                             const std::optional<std::string>& now = std::nullopt);

}  // namespace espalier
