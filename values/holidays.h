#pragma once

#include <chrono>

namespace espalier::values {

/// A day that comes once a year, by one of a few rules.
struct Holiday {
  enum class Rule {
    date,          ///< On `day` of `month`.
    weekday,       ///< On the first `weekday` from that day on.
    easter,        ///< On Western Easter Sunday.
    chinese_date,  ///< On `day` of `month` in the Chinese calendar.
    hebrew_date,   ///< The same in ICU's Hebrew calendar, whose months count from Tishri.
    islamic_date,  ///< The same in that of Umm al-Qura.
  };

  Rule rule = Rule::date;
  int month = 1;
  int day = 1;
  std::chrono::weekday weekday = std::chrono::Monday;
  /// Days to add to what the rule gives.
  int offset = 0;

  std::chrono::local_days in(std::chrono::year year) const;
};

}  // namespace espalier::values
