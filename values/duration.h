#pragma once

#include "espalier/values.h"

namespace espalier::values {

/// A length of time. Years and months are kept apart, since a calendar counts them otherwise.
struct Duration {
  static constexpr double minute = 60;
  static constexpr double hour = 60 * minute;
  static constexpr double day = 24 * hour;

  double years = 0;
  double months = 0;
  double seconds = 0;
  /// The smallest unit that was named.
  Grain grain = Grain::year;

  /// One of `unit`.
  static Duration of(Grain unit) {
    constexpr double lengths[] = {1, minute, hour, day, 7 * day, 0, 0};
    return {unit == Grain::year ? 1.0 : 0.0, unit == Grain::month ? 1.0 : 0.0,
            lengths[static_cast<int>(unit)], unit};
  }

  Duration times(double count) const {
    return {years * count, months * count, seconds * count, grain};
  }

  /// Adds `smaller`, unless it is not in a smaller unit: "5 minutes and 10 minutes" are two.
  bool append(const Duration& smaller) {
    if (smaller.grain >= grain) {
      return false;
    }
    *this = {years, months + smaller.months, seconds + smaller.seconds, smaller.grain};
    return true;
  }

  double total_seconds() const { return (((365 * years) + (30 * months)) * day) + seconds; }
};

}  // namespace espalier::values
