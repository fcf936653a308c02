#include "values/now.h"

#include <fmt/compile.h>
#include <boost/spirit/home/x3.hpp>
#include <ctime>

#include "io/quoting.h"

namespace espalier {

Now Now::from_clock() {
  const std::time_t utc = std::time(nullptr);
  std::tm local{};
  localtime_r(&utc, &local);
  return {LocalTime(std::chrono::seconds(utc + local.tm_gmtoff))};
}

std::optional<Now> Now::read(std::string_view text) {
  namespace x3 = boost::spirit::x3;
  namespace chrono = std::chrono;
  const auto field = [](int& place, int most) {
    return x3::uint_parser<int, 10, 2, 2>()[([&place, most](auto& context) {
      place = x3::_attr(context);
      x3::_pass(context) = place <= most;
    })];
  };
  const auto into = [](int& place) {
    return [&place](auto& context) { place = x3::_attr(context); };
  };
  int year = 0, month = 0, day = 0, hour = 0, minute = 0, second = 0;
  int sign = 0, offset_hours = 0, offset_minutes = 0;
  const auto dash = -x3::lit('-');
  const auto colon = -x3::lit(':');
  const auto date = x3::uint_parser<int, 10, 4, 4>()[into(year)] >> dash >> field(month, 12) >>
                    dash >> field(day, 31);
  const auto fraction = x3::standard::char_(".,") >> +x3::standard::digit;
  const auto clock = field(hour, 23) >>
                     -(colon >> field(minute, 59) >> -(colon >> field(second, 60) >> -fraction));
  const auto offset = (x3::standard::char_("Zz") >> x3::attr(1)[into(sign)]) |
                      ((('+' >> x3::attr(1)[into(sign)]) | ('-' >> x3::attr(-1)[into(sign)])) >>
                       field(offset_hours, 23) >> -(colon >> field(offset_minutes, 59)));
  const bool whole =
      x3::parse(text.begin(), text.end(),
                date >> -(x3::standard::char_("Tt ") >> clock >> -offset) >> x3::eoi);
  const chrono::year_month_day today = chrono::year(year) / month / day;
  if (!whole || !today.ok()) {
    return std::nullopt;
  }
  Now now{chrono::local_days(today) + chrono::hours(hour) + chrono::minutes(minute) +
          chrono::seconds(second)};
  if (sign != 0) {
    now.offset = sign * (chrono::hours(offset_hours) + chrono::minutes(offset_minutes));
  }
  return now;
}

Now Now::parse(std::string_view text) {
  const std::optional<Now> now = read(text);
  if (!now) {
    throw Error(quote(text) +
                " is not a moment in ISO 8601, such as 2026-12-27T09:30:00 or "
                "2026-12-27T09:30:00+01:00");
  }
  return *now;
}

std::string Now::print(LocalTime moment) const {
  const auto midnight = floor<std::chrono::days>(moment);
  const std::chrono::year_month_day date(midnight);
  const std::chrono::hh_mm_ss clock(moment - midnight);
  std::string text =
      fmt::format(FMT_COMPILE("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}"), int{date.year()},
                  unsigned{date.month()}, unsigned{date.day()}, clock.hours().count(),
                  clock.minutes().count(), clock.seconds().count());
  if (offset) {
    const std::chrono::hh_mm_ss ahead(*offset);
    text += fmt::format("{}{:02}:{:02}", ahead.is_negative() ? '-' : '+', ahead.hours().count(),
                        ahead.minutes().count());
  }
  return text;
}

}  // namespace espalier
