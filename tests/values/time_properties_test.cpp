// What holds of every time, whatever its words and whenever they are said.

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <re2/re2.h>
#include <cstdlib>
#include <ctime>
#include <random>

#include "support/times.h"

namespace espalier::test {
namespace {

namespace chrono = std::chrono;

constexpr std::string_view phrases =
    "at 7|at 2:30|at 11 pm|midnight|noon|at 12|1 am|half past one|today|tomorrow|yesterday|friday|"
    "next sunday|last monday|the 31st|march 28|february 29|in october|this week|next month|"
    "the weekend|the end of the month|the second friday of june|tonight|in the morning|to 5|"
    "to 3 am|until friday|through the 2nd|before|after|since|in 3 hours|in 2 days|2 weeks ago|"
    "EST|the rest of|early|christmas|every day|every monday|every other tuesday|on weekdays|"
    "every month|every year|on weekends|and thursday|the last friday of every month|every hour";

struct Case {
  std::string text;
  Occasion occasion;
  Resolved time;
};

/// Those of some random strings of phrases that resolve. Half are said near a change of the clocks.
std::vector<Case> resolved_cases(int tries) {
  constexpr std::array zones = {"Europe/Berlin", "America/New_York", "Australia/Lord_Howe", "UTC"};
  constexpr std::array eves = {"2027-03-13", "2027-03-27", "2027-10-02", "2027-10-30"};
  const std::vector<std::string_view> all = split(phrases, '|');
  std::mt19937 random(35);  // NOLINT(bugprone-random-generator-seed)
  std::vector<Case> cases;
  for (int trial = 0; trial < tries; ++trial) {
    std::vector<std::string> said(1 + (random() % 3));
    std::ranges::generate(said, [&] { return std::string(all[random() % all.size()]); });
    const chrono::minutes later(random() % (trial % 2 == 0 ? 36 * 60 : 400 * 24 * 60));
    Now now{Now::parse(eves[random() % eves.size()]).time + later};
    now = now.in(*TimeZone::named(zones[random() % zones.size()]));
    const Occasion occasion{"en", now.print_with_zone(), static_cast<Leaning>(random() % 3)};
    if (const std::optional<Resolved> time = occasion.resolve(join(said, " "))) {
      cases.push_back({join(said, " "), occasion, *time});
    }
  }
  return cases;
}

/// Whether `day` has all that the BY parts of `rule` ask for.
bool is_allowed(chrono::local_days day, const std::string& rule) {
  constexpr std::array names = {"SU", "MO", "TU", "WE", "TH", "FR", "SA"};
  const chrono::year_month_day date(day);
  const auto of_month = static_cast<int>(unsigned{date.day()});
  const auto length = static_cast<int>(unsigned{(date.year() / date.month() / chrono::last).day()});
  const std::string weekday = names[chrono::weekday(day).c_encoding()];
  const auto allows = [&](const std::string& part, const std::string& choices) {
    return !RE2::PartialMatch(rule, part + '=') ||
           RE2::PartialMatch(rule, fmt::format("{}=([^;]*,)?({})(,|;|$)", part, choices));
  };
  return allows("BYMONTH", std::to_string(unsigned{date.month()})) &&
         allows("BYMONTHDAY", fmt::format("{}|{}", of_month, of_month - length - 1)) &&
         allows("BYDAY", fmt::format("({}|-{})?{}", (of_month + 6) / 7,
                                     1 + ((length - of_month) / 7), weekday));
}

TEST(EveryTime, StartsBeforeItEnds) {
  const std::vector<Case> cases = resolved_cases(20000);
  EXPECT_GT(cases.size(), 5000);
  for (const auto& [text, occasion, time] : cases) {
    std::vector<TimeRange> readings = time.others;
    readings.push_back(time.time);
    for (const TimeRange& reading : readings) {
      ASSERT_LT(Now::parse(reading.start).instant(), Now::parse(reading.end).instant())
          << text << " at " << occasion.now;
    }
  }
}

TEST(EveryTime, ThatRecursStartsAtOneOfItsOccurrences) {
  int checked = 0;
  for (const auto& [text, occasion, time] : resolved_cases(20000)) {
    if (time.recurrence.empty()) {
      continue;
    }
    ++checked;
    SCOPED_TRACE(fmt::format("{} at {}: {}", text, occasion.now, time.recurrence));
    const Now start = Now::parse(time.time.start);
    ASSERT_TRUE(is_allowed(floor<chrono::days>(start.time), time.recurrence)) << time.time.start;
    if (std::string until; RE2::PartialMatch(time.recurrence, "UNTIL=([^;]+)", &until)) {
      ASSERT_LE(start.instant(), Now::parse(until).instant());
    }
  }
  EXPECT_GT(checked, 1000);
}

TEST(EveryTime, IsTheSameOnAMachineInAnyZoneIfNowHasOne) {
  const char* const own = std::getenv("TZ");
  const std::string before = own != nullptr ? own : "";
  const std::vector<Case> cases = resolved_cases(1000);
  for (const std::string zone : {"Asia/Kathmandu", "America/Los_Angeles"}) {
    setenv("TZ", zone.c_str(), 1);
    tzset();
    EXPECT_THAT(Now::from_clock().print_with_zone(), testing::HasSubstr(zone.substr(0, 9)));
    for (const auto& [text, occasion, time] : cases) {
      EXPECT_EQ(occasion.resolve(text), time) << text;
    }
  }
  own != nullptr ? setenv("TZ", before.c_str(), 1) : unsetenv("TZ");
  tzset();
}

}  // namespace
}  // namespace espalier::test
