#pragma once

#include <optional>
#include <string>
#include <vector>

#include "espalier/error.h"

namespace espalier {

/// The types of an ontology, such as `@number`. An `integer` resolves as a `number`.
enum class ValueType { number, ordinal, percent, duration, time, integer, digits };

/// On which side of a time, or in which direction, something is meant.
enum class Relation { before, after };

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
  /// The number, or a duration's seconds. A time and digits have none.
  double value = 0;

  // Only for a time.
  /// The next one, where the words allow several.
  TimeRange time = {};
  /// The other likely readings.
  std::vector<TimeRange> others = {};
  /// The moment that the words were read at. Gold data may leave it empty.
  std::string now = {};
  /// An RFC 5545 rule, if it comes again. `time` is then its next occurrence.
  std::string recurrence = {};

  /// Of a time or a duration, as in "by six" and "ten minutes later".
  std::optional<Relation> relation = std::nullopt;
  /// Of a number: the CLDR name of a unit that was said, or a currency's ISO code.
  std::string unit = {};
  /// Only for digits.
  std::string digits = {};

  bool operator==(const Resolved&) const = default;
};

/// What the whole of `text` means as a `type`, if it is one. `now` is ISO 8601, perhaps with a
/// zone as in RFC 9557, and by default the clock. Throws Error if `now` is malformed or `language`
/// lacks the type, and InputError if `text` is not UTF-8 or is too long.
ESPALIER_API std::optional<Resolved> resolve(const std::string& text, ValueType type,
                                             const std::string& language = "en",
                                             const std::optional<std::string>& now = std::nullopt);

}  // namespace espalier
