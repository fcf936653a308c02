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

/// The first such date of another calendar from the start of `year` on.
chrono::local_days date_in(const char* calendar_name, chrono::year year, int month, int day) {
  using Milliseconds = chrono::duration<UDate, std::milli>;
  IcuStatus status;
  icu::Locale locale = icu::Locale::getRoot();
  locale.setKeywordValue("calendar", calendar_name, status);
  const std::unique_ptr<icu::Calendar> calendar(
      icu::Calendar::createInstance(*icu::TimeZone::getGMT(), locale, status));
  status.assertSuccess();
  const Milliseconds new_year = chrono::sys_days(year / 1 / 1).time_since_epoch();
  calendar->setTime(new_year.count(), status);
  Milliseconds found = Milliseconds::min();
  for (int own_year = calendar->get(UCAL_EXTENDED_YEAR, status); found < new_year; ++own_year) {
    calendar->clear();
    calendar->set(UCAL_EXTENDED_YEAR, own_year);
    calendar->set(UCAL_MONTH, month - 1);
    calendar->set(UCAL_DATE, day);
    found = Milliseconds(calendar->getTime(status));
    status.assertSuccess();
  }
  return chrono::local_days(floor<chrono::days>(found));
}

chrono::local_days chinese_date_in(chrono::year year, int month, int day) {
  // In these years the new moon is minutes from midnight in Beijing, and ICU has it on the wrong
  // side.
  const int error = month != 1 ? 0 : (year == chrono::year(2027)) - (year == chrono::year(2030));
  return date_in("chinese", year, month, day) - chrono::days(error);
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
    case Rule::hebrew_date:
      date = date_in("hebrew", year, month, day);
      break;
    case Rule::islamic_date:
      date = date_in("islamic-umalqura", year, month, day);
      break;
  }
  return date + chrono::days(offset);
}

}  // namespace espalier::values
