#include "support/times.h"

namespace espalier::test {
namespace {

TEST(Recurrences, GiveARuleAndTheNextOccurrence) {
  expect_starts({{"every weekday at 7", "12-24T07:00 FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR"},
                 {"mondays and tuesdays", "12-28 FREQ=WEEKLY;BYDAY=MO,TU"},
                 {"every day at 6 pm", "12-23T18:00 FREQ=DAILY"},
                 {"every other friday", "12-25 FREQ=WEEKLY;INTERVAL=2;BYDAY=FR"},
                 {"every 10 minutes", "12-23T10:30:30 FREQ=MINUTELY;INTERVAL=10"},
                 {"every second of the month", "2027-01-02 FREQ=MONTHLY;BYMONTHDAY=2"},
                 {"the 1st of every month", "2027-01-01 FREQ=MONTHLY;BYMONTHDAY=1"},
                 {"the last friday of every month", "12-25 FREQ=MONTHLY;BYDAY=-1FR"},
                 {"every day except sunday", "12-23 FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR,SA"},
                 {"every friday at midnight", "12-26 FREQ=WEEKLY;BYDAY=SA"}});
  expect_starts({{"每周一八点", "12-28T08:00 FREQ=WEEKLY;BYDAY=MO"}}, {.language = "zh"});
}

TEST(Recurrences, EndWhereTheWordsDo) {
  expect_starts({{"every day until friday", "12-23 FREQ=DAILY;UNTIL=20261225T235959"},
                 {"9am and 9pm", "12-23T21:00 FREQ=DAILY;BYHOUR=9,21;COUNT=2"}});
  // RFC 5545 wants it in UTC beside a start that has a zone.
  const Occasion berlin{.now = "2026-12-23T10:20[Europe/Berlin]"};
  EXPECT_EQ(berlin.resolve("every day until friday").value_or(Resolved()).recurrence,
            "FREQ=DAILY;UNTIL=20261225T225959Z");
}

TEST(Recurrences, StartWhereTheWordsDo) {
  expect_starts(
      {{"every day from monday", "12-28 FREQ=DAILY"},
       {"daily from monday at 9am", "12-28T09:00 FREQ=DAILY"},
       {"every day starting monday at 9", "12-28T09:00 FREQ=DAILY"},
       {"every month from march", "2027-03-01 FREQ=MONTHLY"},
       {"every day after friday", "12-26 FREQ=DAILY"},
       {"every day before friday", "12-23 FREQ=DAILY;UNTIL=20261224T235959"},
       {"every day at 9am for 3 days", "12-24T09:00 FREQ=DAILY;UNTIL=20261226T235959"},
       {"every 2 hours from 9 to 5", "12-23T11:00 FREQ=HOURLY;INTERVAL=2;UNTIL=20261223T170000"}});
  expect_starts({{"每隔一天早上八点", "12-24T08:00 FREQ=DAILY;INTERVAL=2"},
                 {"每周一和周三", "12-23 FREQ=WEEKLY;BYDAY=MO,WE"}},
                {.language = "zh"});
  expect_starts({{"every weeknight at 1", "12-26T01:00 FREQ=WEEKLY;BYDAY=TU,WE,TH,FR,SA"}},
                {.now = "2026-12-26T00:30"});
  expect_starts({{"every day at 2:30 am", "2027-03-29T02:30:00+02 FREQ=DAILY"}},
                {.now = "2027-03-27T21:00[Europe/Berlin]"});
}

TEST(Recurrences, OfTwoClocksHaveThemInTheOrderSaid) {
  for (const auto& [clocks, hours] : {std::pair{"9 and 5", "9,17"},
                                      {"10am and 2", "10,14"},
                                      {"11 and 12", "11,12"},
                                      {"11 and noon", "11,12"},
                                      {"8 and 6pm", "8,18"},
                                      {"7 and 8 pm", "19,20"},
                                      {"11pm and 1", "1,23"}}) {
    EXPECT_EQ(
        Occasion().resolve(std::string("every day at ") + clocks).value_or(Resolved()).recurrence,
        std::string("FREQ=DAILY;BYHOUR=") + hours);
  }
}

TEST(Recurrences, AreNotMadeOfAStretchOfDays) {
  const std::string working_days = " FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR";
  expect_starts({{"6am monday through friday", "12-24T06:00" + working_days},
                 {"monday to friday at 7", "12-24T07:00" + working_days},
                 {"every day from monday to friday", "12-23" + working_days},
                 {"from friday to sunday evening", "12-25"},
                 {"friday night to sunday", "12-25T18:00"},
                 {"from monday until friday at noon", ""}});
}

TEST(Recurrences, ThatNoRuleStatesAreNotResolved) {
  expect_starts({{"every other weekday", ""},
                 {"every 2 days on monday", ""},
                 {"twice a day", ""},
                 {"the next 2 mondays", ""},
                 {"next business day", ""},
                 {"every day starting tomorrow for a week", ""},
                 {"every day until 5pm friday", ""},
                 {"every hour from 9am to 5pm every weekday", ""},
                 {"every easter", ""},
                 {"every year on the 31st of february", ""}});
}

}  // namespace
}  // namespace espalier::test
