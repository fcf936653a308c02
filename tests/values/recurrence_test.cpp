#include "support/times.h"

namespace espalier::test {
namespace {

TEST(Recurrences, GiveARuleAndTheNextOccurrence) {
  expect_starts({{"every weekday at 7", "12-24T07:00 FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR"},
                 {"mondays and tuesdays", "12-28 FREQ=WEEKLY;BYDAY=MO,TU"},
                 {"every day at 6 pm", "12-23T18:00 FREQ=DAILY"},
                 {"every other friday", "12-25 FREQ=WEEKLY;INTERVAL=2;BYDAY=FR"},
                 {"every 10 minutes", "12-23T10:30:30 FREQ=MINUTELY;INTERVAL=10"},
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

TEST(Recurrences, ThatNoRuleStatesAreNotResolved) {
  expect_starts({{"every other weekday", ""},
                 {"every 2 days on monday", ""},
                 {"twice a day", ""},
                 {"every easter", ""},
                 {"every year on the 31st of february", ""}});
}

}  // namespace
}  // namespace espalier::test
