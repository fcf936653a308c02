#include "values/holidays.h"

#include <unicode/calendar.h>
#include <unicode/timezone.h>
#include <memory>

#include "io/icu_status.h"

namespace espalier::values {
namespace {

namespace chrono = std::chrono;

/// Gauss's rule, with Lichtenberg's correction.
chrono::local_days easter_in(chrono::year when) {
  const int year{when};
  const int century = year / 100;
  const int moon_shift = 15 + (((3 * century) + 3) / 4) - (((8 * century) + 13) / 25);
  const int golden = year % 19;
  const int seed = ((19 * golden) + moon_shift) % 30;
  const int full_moon = 21 + seed - ((seed + (golden / 11)) / 29);
  const auto day_after = chrono::local_days(when / chrono::March / 1) + chrono::days(full_moon);
  return day_after + (chrono::Sunday - chrono::weekday(day_after));
}

chrono::local_days chinese_date_in(chrono::year year, int month, int day) {
  using Milliseconds = chrono::duration<UDate, std::milli>;
  IcuStatus status;
  const std::unique_ptr<icu::Calendar> calendar(icu::Calendar::createInstance(
      *icu::TimeZone::getGMT(), icu::Locale("zh@calendar=chinese"), status));
  status.assertSuccess();
  // Midsummer is always in the Chinese year that begins in `year`.
  const chrono::sys_days midsummer = year / chrono::July / 1;
  calendar->setTime(Milliseconds(midsummer.time_since_epoch()).count(), status);
  calendar->set(UCAL_MONTH, month - 1);
  calendar->set(UCAL_IS_LEAP_MONTH, 0);
  calendar->set(UCAL_DATE, day);
  const Milliseconds since_epoch(calendar->getTime(status));
  status.assertSuccess();
  // In these years the new moon is minutes from midnight in Beijing, and ICU has it on the wrong
  // side.
  const int error = month != 1 ? 0 : (year == chrono::year(2027)) - (year == chrono::year(2030));
  return chrono::local_days(floor<chrono::days>(since_epoch)) - chrono::days(error);
}

}  // namespace

chrono::local_days Holiday::in(chrono::year year) const {
  chrono::local_days date(year / month / day);
  switch (rule) {
    case Rule::date:
      break;
    case Rule::weekday:
      date += weekday - chrono::weekday(date);
      break;
    case Rule::easter:
      date = easter_in(year);
      break;
    case Rule::chinese_date:
      date = chinese_date_in(year, month, day);
      break;
  }
  return date + chrono::days(offset);
}

}  // namespace espalier::values
