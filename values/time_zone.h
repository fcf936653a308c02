#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <string_view>

namespace espalier {

/// A time on the speaker's own clock.
using LocalTime = std::chrono::local_seconds;

/// One of ICU's zones. Each lasts as long as the program, and threads may share it.
class TimeZone {
 public:
  /// By its IANA name, such as Europe/Berlin. Null if there is none.
  static const TimeZone* named(std::string_view name);

  /// By the folded name of the city that is in its name, such as "new york". Null if there is none.
  static const TimeZone* of_city(std::string_view city);

  /// Null if ICU cannot tell it.
  static const TimeZone* of_this_machine();

  ~TimeZone();

  const std::string& name() const { return name_; }

  /// From UTC.
  std::chrono::minutes offset_at(std::chrono::sys_seconds instant) const;

  /// An hour that the clocks repeat is the first, and one that they skip is an hour later.
  std::chrono::sys_seconds instant_of(LocalTime time) const;

 private:
  struct Rules;

  TimeZone(std::string name, std::unique_ptr<const Rules> rules);

  std::string name_;
  std::unique_ptr<const Rules> rules_;
};

}  // namespace espalier
