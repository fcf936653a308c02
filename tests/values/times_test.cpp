#include <gmock/gmock.h>

#include "support/errors.h"
#include "support/times.h"

namespace espalier::test {
namespace {

TEST(Times, MeanTheSameWhetherKeptFromTheScanOrReadAlone) {
  const ValueReader& reader = ValueReader::of("en");
  const std::array types = {TypeRule{ValueType::time}, TypeRule{ValueType::duration}};
  const Now now = Now::parse(wednesday);
  int resolved = 0;
  for (const char* words : {"wake me for tomorrow at 7?", "from 5 to 6 pm", "in 2 hours!",
                            "at 5 minutes past 3 on the 4th", "for a day and a half.",
                            "events in Tulsa in the next two days", "in the month of May"}) {
    const Utterance text(words);
    const SpokenNumbers numbers = reader.numbers(text);
    TypedSpans found;
    for (const TypeRule& rule : types) {
      reader.find(rule.type, text, numbers, found);
    }
    for (TokenSpan span; span.first < text.size(); ++span.first) {
      for (span.last = span.first; span.last < text.size(); ++span.last) {
        const auto alone = reader.resolve(types, text, numbers, span, now);
        EXPECT_EQ(reader.resolve(types, text, numbers, found, span, now), alone) << text.text(span);
        resolved += alone ? 1 : 0;
      }
    }
  }
  EXPECT_GT(resolved, 20);
}

/// Each text, and "START END GRAIN" with the starts of any other readings, or nothing.
void expect_times(const Meanings& times, const std::string& language = "en",
                  const std::string& now = wednesday) {
  for (const auto& [text, expected] : times) {
    std::string found;
    if (const auto resolved = resolve(text, ValueType::time, language, now)) {
      const auto& [start, end, grain] = resolved->time;
      found = brief(start) + ' ' + brief(end) + ' ' + std::string(name_of(grain));
      for (const TimeRange& other : resolved->others) {
        found += " or " + brief(other.start);
      }
    }
    EXPECT_EQ(found, expected) << text;
  }
}

TEST(Times, OnTheClockAreTheNextOnes) {
  expect_times({{"at seven", "12-23T19:00 12-23T20:00 hour or 12-24T07:00"},
                {"six forty five", "12-23T18:45 12-23T18:46 minute or 12-24T06:45"},
                {"for 10 a.m.", "12-24T10:00 12-24T11:00 hour"},
                {"400 pm", "12-23T16:00 12-23T16:01 minute"},
                {"seven oh five am", "12-24T07:05 12-24T07:06 minute"},
                {"07:30", "12-24T07:30 12-24T07:31 minute"},
                {"8.30pm", "12-23T20:30 12-23T20:31 minute"},
                {"quarter to twelve", "12-23T11:45 12-23T11:46 minute or 12-23T23:45"},
                {"ten to noon", "12-23T11:50 12-23T11:51 minute"},
                {"10 to 7 am", "12-24T06:50 12-24T06:51 minute"},
                {"tomorrow at 12", "12-24T12:00 12-24T13:00 hour or 12-25"},
                {"12 am", "12-24 12-24T01:00 hour"},
                {"at 7 in the morning", "12-24T07:00 12-24T08:00 hour"}});
}

TEST(Times, JoinADateAndAClock) {
  expect_times({{"half past seven tomorrow", "12-24T07:30 12-24T07:31 minute or 12-24T19:30"},
                {"today at 7", "12-23T19:00 12-23T20:00 hour or 12-23T07:00"},
                {"wednesday at 9am", "12-30T09:00 12-30T10:00 hour"},
                {"friday at midnight", "12-26 12-26T01:00 hour"},
                {"tonight at 1", "12-24T01:00 12-24T02:00 hour"},
                {"last night at 8", "12-22T20:00 12-22T21:00 hour"},
                {"january twenty first at noon", "2027-01-21T12:00 2027-01-21T13:00 hour"},
                {"in two days at 5 pm", "12-25T17:00 12-25T18:00 hour"}});
}

TEST(Times, ThatComeRoundGiveTheNextAndAnother) {
  expect_times({{"Friday", "12-25 12-26 day or 12-18"},
                {"wednesday", "12-23 12-24 day or 12-30"},
                {"next friday", "2027-01-01 2027-01-02 day or 12-25"},
                {"last monday", "12-14 12-15 day or 12-21"},
                {"the 5th", "2027-01-05 2027-01-06 day or 12-05"},
                {"feb 29", "2028-02-29 2028-03-01 day or 2024-02-29"},
                {"friday the 13th", "2027-08-13 2027-08-14 day or 11-13"},
                {"easter", "2027-03-28 2027-03-29 day or 04-05"},
                {"thanksgiving 2027", "2027-11-25 2027-11-26 day"}});
}

TEST(Times, MayBeStretches) {
  expect_times({{"this weekend", "12-26 12-28 day or 2027-01-02"},
                {"this week", "12-21 12-28 week"},
                {"next month", "2027-01-01 2027-02-01 month"},
                {"this morning", "12-23T06:00 12-23T12:00 hour"},
                {"the next 3 days", "12-23 12-26 day"},
                {"the rest of the week", "12-23 12-28 day"},
                {"from 3 to 5 pm", "12-23T15:00 12-23T17:00 hour"},
                {"between 9 and 11 am tomorrow", "12-24T09:00 12-24T11:00 hour"},
                {"monday through wednesday", "12-28 12-31 day or 12-21"}});
}

TEST(Times, CountFromNowOrFromAnother) {
  expect_times({{"in an hour and a half", "12-23T11:50:30 12-23T11:50:31 second"},
                {"3 days ago", "12-20 12-21 day"},
                {"the day after tomorrow", "12-25 12-26 day"},
                {"ten minutes before 7 pm", "12-23T18:50 12-23T18:51 minute"}});
  expect_times({{"in a month", "2027-02-28 2027-03-01 day"}}, "en", "2027-01-31T08:00");
}

TEST(Times, AreNotGuessed) {
  for (const char* text : {"february 30", "13 am", "7:60", "in 5", "for 10 minutes", "second", "9A",
                           "tomorrow to 7 am", "in 9999999 years", "monday january 8", "the end of",
                           "the week before christmas", "from july 15 to july 13",
                           "from 9am EST to 5pm PST", "7am wake time", "friday in march"}) {
    expect_times({{text, ""}});
  }
}

TEST(Times, OnADayTakeTheLikelyHour) {
  expect_starts({{"friday at four", "12-25T16:00"},
                 {"friday at nine", "12-25T09:00"},
                 {"tomorrow at 2:30", "12-24T14:30"},
                 {"tomorrow at 6:59", "12-24T18:59"},
                 {"today at 8", "12-23T20:00"}});
  expect_starts({{"明天三点", "12-24T15:00"}}, {.language = "zh"});
  expect_starts({{"at 5 on friday", "12-25T05:00"}, {"at 6", "12-24T06:00"}},
                {.leaning = Leaning::morning});
  expect_starts({{"at 3:30", "12-24T03:30"}},
                {.now = "2026-12-23T23:00", .leaning = Leaning::morning});
  expect_starts({{"at 3:30", "12-23T15:30"}}, {.leaning = Leaning::morning});
  expect_starts({{"at 5", "12-23T17:00"}},
                {.now = "2026-12-23T16:30", .leaning = Leaning::morning});
  expect_starts({{"friday", "12-18"}, {"at 9", "12-23T09:00"}, {"in march", "03-01"}},
                {.leaning = Leaning::past});
  expect_times({{"tomorrow at 7 am", "12-24T07:00 12-24T08:00 hour or 12-23T07:00"}}, "en",
               "2026-12-23T00:30");
}

TEST(Times, TakeTheHalfOfTheDayThatAnOccasionInTheirClauseSuggests) {
  const auto start_of = [](const std::string& before, const std::string& time,
                           const std::string& after, Leaning leaning = Leaning::none,
                           const std::string& language = "en") {
    const ValueReader& reader = ValueReader::of(language);
    const Utterance words(before + time + after);
    const int first = Utterance(before).size();
    const TypeRule rule{.type = ValueType::time, .leaning = leaning};
    const std::optional<Resolved> resolved =
        reader.resolve({&rule, 1}, words, reader.numbers(words),
                       {first, first + Utterance(time).size() - 1}, Now::parse(wednesday));
    return brief(resolved.value_or(Resolved()).time.start);
  };
  EXPECT_EQ(start_of("an alarm for ", "friday at 3", "", Leaning::morning), "12-25T15:00");
  EXPECT_EQ(start_of("wake me ", "friday at 3", "", Leaning::morning), "12-25T03:00");
  EXPECT_EQ(start_of("wake me ", "every day at 3", "", Leaning::morning), "12-24T03:00");
  EXPECT_EQ(start_of("remind me to wake up ", "friday at 6", ""), "12-25T06:00");
  EXPECT_EQ(start_of("dinner with Jo ", "on friday at 7", ""), "12-25T19:00");
  EXPECT_EQ(start_of("remind me ", "friday at 11", " to go to bed"), "12-25T23:00");
  EXPECT_EQ(start_of("remind me ", "friday at 11", " to book dinner"), "12-25T11:00");
  EXPECT_EQ(start_of("wake me for the party ", "friday at 6", ""), "12-25T06:00");
  EXPECT_EQ(start_of("I go to bed set an alarm ", "for 7", "", Leaning::morning), "12-24T07:00");
  EXPECT_EQ(start_of("", "friday at 4", " buy eggs for breakfast"), "12-25T16:00");
  EXPECT_EQ(start_of("", "friday at 9", " buy concert tickets"), "12-25T09:00");
  EXPECT_EQ(start_of("a party at ", "7 am on friday", ""), "12-25T07:00");
  EXPECT_EQ(start_of("an alarm for ", "friday at 7", " and book dinner"), "12-25T07:00");
  EXPECT_EQ(start_of("", "明天五点", "起床", Leaning::none, "zh"), "12-24T05:00");
}

TEST(Times, ShareWhatOnlyOneEndOfARangeSays) {
  expect_times({{"from 10pm to 7am tomorrow", "12-23T22:00 12-24T07:00 hour"},
                {"from the 13th to the 15th of July 2027", "2027-07-13 2027-07-16 day"},
                {"July 13-15", "2027-07-13 2027-07-16 day or 07-13"},
                {"Thursday 9-11am", "12-24T09:00 12-24T11:00 hour"},
                {"tomorrow 9 to 5", "12-24T09:00 12-24T17:00 hour or 12-24T21:00"}});
  expect_starts({{"december 21-28", "12-21"},
                 {"13-15 July", "2027-07-13"},
                 {"tomorrow 10 to 2", "12-24T10:00"}});
  expect_starts({{"七月十三到十五号", "2027-07-13"}}, {.language = "zh"});
  expect_times({{"晚上十点到明天早上七点", "12-23T22:00 12-24T07:00 hour"}}, "zh");
}

TEST(Times, SayOnWhichSideOfThemSomethingIs) {
  expect_starts({{"before noon", "before 12-23T12:00"},
                 {"after 4 pm", "after 12-23T16:00"},
                 {"after 10", "after 12-23T10:00"},
                 {"by six", "before 12-23T18:00"},
                 {"until friday", "before 12-25"},
                 {"tomorrow after 5", "after 12-24T17:00"},
                 {"since monday", "after 12-21"},
                 {"later today", "12-23T10:20:30"}});
  expect_times({{"since monday", "12-21 12-22 day"}});
  for (const auto& [text, relation] :
       {std::pair{"10 minutes earlier", Relation::before}, {"10 minutes later", Relation::after}}) {
    EXPECT_EQ(resolve(text, ValueType::duration),
              (Resolved{.type = ValueType::duration, .value = 600, .relation = relation}));
  }
}

TEST(Times, AreReadInTheFormsThatPeopleSay) {
  expect_starts({{"half seven", "12-23T19:30"},
                 {"15h30", "12-23T15:30"},
                 {"in a couple of hours", "12-23T12:20:30"},
                 {"the end of the month", "12-31"},
                 {"the start of next year", "2027-01-01"},
                 {"the second friday of june", "2027-06-11"},
                 {"the last monday of january", "2027-01-25"},
                 {"a week on friday", "2027-01-01"},
                 {"this time tomorrow", "12-24T10:20"}});
  expect_times({{"next quarter", "2027-01-01 2027-04-01 month"},
                {"half an hour before noon", "12-23T11:30 12-23T11:31 minute"}});
  expect_starts({{"mother's day", "2027-05-09"}});
  expect_starts({{"mother's day", "2027-03-07"}}, {.language = "en-GB"});
}

TEST(Times, InDigitsFollowTheRegionsOrder) {
  expect_times(
      {{"3/4/2027", "2027-03-04 2027-03-05 day"}, {"13/4/27", "2027-04-13 2027-04-14 day"}});
  expect_times({{"3/4/2027", "2027-04-03 2027-04-04 day"}}, "en-GB");
}

TEST(Times, AreReadInChinese) {
  expect_times({{"两点半", "12-23T14:30 12-23T14:31 minute or 12-24T02:30"},
                {"明天早上八点零五分", "12-24T08:05 12-24T08:06 minute"},
                {"晚上 八 点 五 十", "12-23T20:50 12-23T20:51 minute"},
                {"中午一点", "12-23T13:00 12-23T14:00 hour"},
                {"下午差一刻四点", "12-23T15:45 12-23T15:46 minute"},
                {"上午十二点", "12-23T12:00 12-23T13:00 hour"},
                {"2027年春节", "2027-02-06 2027-02-07 day"},
                {"2028年春节", "2028-01-26 2028-01-27 day"},
                {"2030年春节", "2030-02-03 2030-02-04 day"},
                {"下周三", "12-30 12-31 day"},
                {"周五八点", "12-25T08:00 12-25T09:00 hour or 12-25T20:00"},
                {"二零二七年三月五号", "2027-03-05 2027-03-06 day"},
                {"半小时后", "12-23T10:50:30 12-23T10:50:31 second"},
                {"今年中秋节", "09-25 09-26 day"}},
               "zh");
}

TEST(Times, KeepTheOffsetOfNowAndCarryIt) {
  const Resolved noon =
      resolve("noon", ValueType::time, "en", "2026-12-23T09:00:00.250-05:30").value_or(Resolved());
  EXPECT_EQ(noon.time.start, "2026-12-23T12:00:00-05:30");
  EXPECT_EQ(noon.now, "2026-12-23T09:00:00-05:30");
  for (const char* malformed : {"tomorrow", "2026-02-30", "2026-12-23T25:00", ""}) {
    EXPECT_THAT([&] { resolve("noon", ValueType::time, "en", malformed); },
                refuses<Error>("ISO 8601"));
  }
}

TEST(Times, FollowTheirZonesClocksAcrossSummerTime) {
  const Occasion eve{.now = "2027-03-27T21:00[Europe/Berlin]"};
  const auto start_of = [&](const char* text) {
    return eve.resolve(text).value_or(Resolved()).time.start;
  };
  EXPECT_EQ(start_of("at 11 pm"), "2027-03-27T23:00:00+01:00");
  EXPECT_EQ(start_of("tomorrow at 7 am"), "2027-03-28T07:00:00+02:00");
  EXPECT_EQ(start_of("in 12 hours"), "2027-03-28T10:00:00+02:00");
  EXPECT_EQ(start_of("tomorrow at 2:30 am"), "2027-03-28T03:30:00+02:00");
  EXPECT_EQ(start_of("5 pm EST"), "2027-03-27T17:00:00-04:00");
  EXPECT_EQ(start_of("tomorrow 9 am Tokyo time"), "2027-03-28T09:00:00+09:00");
  const Occasion repeated{.now = "2027-10-31T02:30+01:00[Europe/Berlin]"};
  EXPECT_EQ(repeated.resolve("2:45 am").value_or(Resolved()).time.start,
            "2027-10-31T02:45:00+01:00");
  EXPECT_EQ(start_of("monday at 9 am Tokyo time"), "2027-03-29T09:00:00+09:00");
  EXPECT_EQ(eve.resolve("noon").value_or(Resolved()).now,
            "2027-03-27T21:00:00+01:00[Europe/Berlin]");
  EXPECT_THAT([] { Now::parse("2027-03-27T21:00[Europe/Berln]"); }, refuses<Error>("no time zone"));
}

}  // namespace
}  // namespace espalier::test
