#include "values/now.h"

#include <fmt/compile.h>
#include <boost/spirit/home/x3.hpp>
#include <ctime>

#include "io/quoting.h"

namespace espalier {
namespace {

Now at_instant(std::chrono::sys_seconds instant, const TimeZone& zone) {
  const std::chrono::minutes offset = zone.offset_at(instant);
  return {LocalTime(instant.time_since_epoch()) + offset, offset, &zone};
}

/// Takes the `[Europe/Berlin]` off the end of `text`, if it has one.
std::optional<std::string_view> take_zone(std::string_view& text) {
  const std::size_t open = text.find('[');
  if (open == std::string_view::npos || !text.ends_with(']')) {
    return std::nullopt;
  }
  const std::string_view name = text.substr(open + 1, text.size() - open - 2);
  text = text.substr(0, open);
  return name.substr(name.starts_with('!') ? 1 : 0);
}

std::optional<Now> read_iso_8601(std::string_view text) {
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

}  // namespace

Now Now::from_clock() {
  const std::time_t utc = std::time(nullptr);
  std::tm local{};
  localtime_r(&utc, &local);
  const Now plain{LocalTime(std::chrono::seconds(utc + local.tm_gmtoff)),
                  round<std::chrono::minutes>(std::chrono::seconds(local.tm_gmtoff))};
  // $TZ may hold rules of its own, under a name that means something else to ICU.
  const TimeZone* const own = TimeZone::of_this_machine();
  return own != nullptr && plain.in(*own).offset == plain.offset ? plain.in(*own) : plain;
}

std::optional<Now> Now::read(std::string_view text) {
  const std::optional<std::string_view> name = take_zone(text);
  const std::optional<Now> plain = read_iso_8601(text);
  if (!name || !plain) {
    return plain;
  }
  const TimeZone* const own = TimeZone::named(*name);
  return own != nullptr ? std::optional(plain->in(*own)) : std::nullopt;
}

Now Now::parse(std::string_view text) {
  if (const std::optional<Now> now = read(text)) {
    return *now;
  }
  if (std::string_view rest = text; const auto name = take_zone(rest)) {
    if (TimeZone::named(*name) == nullptr) {
      throw Error("there is no time zone " + quote(*name) + "; give one such as Europe/Berlin");
    }
  }
  throw Error(quote(text) +
              " is not a moment in ISO 8601, such as 2026-12-27T09:30:00, "
              "2026-12-27T09:30:00+01:00 or 2026-12-27T09:30:00[Europe/Berlin]");
}

Now Now::at(LocalTime other) const {
  return zone != nullptr ? at_instant(zone->instant_of(other), *zone) : Now{other, offset};
}

Now Now::after(std::chrono::seconds elapsed) const {
  return zone != nullptr ? at_instant(instant() + elapsed, *zone) : Now{time + elapsed, offset};
}

Now Now::in(const TimeZone& other) const {
  return at_instant(offset ? instant() : other.instant_of(time), other);
}

std::string Now::print_with_zone() const {
  return zone != nullptr ? fmt::format(FMT_COMPILE("{}[{}]"), print(), zone->name()) : print();
}

std::string Now::print() const {
  const auto midnight = floor<std::chrono::days>(time);
  const std::chrono::year_month_day date(midnight);
  const std::chrono::hh_mm_ss clock(time - midnight);
  std::string text =
      fmt::format(FMT_COMPILE("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}"), int{date.year()},
                  unsigned{date.month()}, unsigned{date.day()}, clock.hours().count(),
                  clock.minutes().count(), clock.seconds().count());
  if (offset) {
    const std::chrono::hh_mm_ss ahead(*offset);
    text += fmt::format(FMT_COMPILE("{}{:02}:{:02}"), ahead.is_negative() ? '-' : '+',
                        ahead.hours().count(), ahead.minutes().count());
  }
  return text;
}

}  // namespace espalier
