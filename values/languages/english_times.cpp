// The phrases of English times, other than clocks and dates.

#include "values/languages/english.h"

namespace espalier::values {
namespace {

TimeParts portion(Portion which) {
  return {.portion = which, .binding = Binding::to_next};
}

/// The phrases that need no grammar.
Rule<TimeParts> english_named_time(const std::string& region) {
  constexpr DayPart overnight{22, 30};
  constexpr DayPart lunchtime{12, 14};
  TimeParts end_of_day = days_on(0);
  end_of_day.portion = Portion::end;
  const auto end_of = [](Grain unit) {
    return TimeParts{.step = Step{.unit = unit, .may_go_on = true}, .portion = Portion::end};
  };
  WordTable<TimeParts> table = {
      {"now|right now|just now|currently|at the moment|at the minute|at present|at this time|"
       "at this moment|immediately|right away",
       this_moment()},
      {"today|todays|this day|all day today|this date", days_on(0)},
      {"tomorrow|tomorrows|next day|following "
       "day|tmrw|tmr|tomoz|tommorow|tomorow|tommorrow|tomrrow|tomarrow",
       days_on(1)},
      {"day after tomorrow|the day after tomorrow", days_on(2)},
      {"yesterday|yesterdays", days_on(-1)},
      {"day before yesterday|the day before yesterday", days_on(-2)},
      {"this morning|this mornings", days_on(0, morning)},
      {"this afternoon|this afternoons|this arvo", days_on(0, afternoon)},
      {"tonight|tonights|tonite|this evening|this evenings|this night", days_on(0, evening)},
      {"overnight tonight", days_on(0, overnight)},
      {"last night|last nights|lastnight|last evening", days_on(-1, evening)},
      {"morning|the am", {.day_part = morning}},
      {"afternoon|arvo|the pm", {.day_part = afternoon}},
      {"evening|night|nite|nighttime|night time", {.day_part = evening}},
      {"overnight", {.day_part = overnight}},
      {"lunchtime|lunch time", {.day_part = lunchtime}},
      {"daytime|day time", {.day_part = DayPart{8, 18}}},
      {"weekend|week end|long weekend", {.weekend = true}},
      {"eod|end of day", end_of_day},
      {"midweek|mid week|mid-week",
       {.step = Step{.unit = Grain::week, .may_go_on = true}, .portion = Portion::mid}},
      {"end of week", end_of(Grain::week)},
      {"eom|end of month|month end|month-end", end_of(Grain::month)},
      {"end of year|year end|year-end", end_of(Grain::year)},
  };
  std::ranges::copy(english_holidays(region), std::back_inserter(table));
  return words(table);
}

/// The words that bear on a time beside them.
Rule<TimeParts> english_modifier() {
  using enum Portion;
  using enum Relation;
  constexpr Binding back = Binding::to_previous;
  TimeParts since = related(after);
  since.looks_back = true;
  const auto strictly = [](Relation relation) {
    TimeParts parts = related(relation);
    parts.is_strict = true;
    return parts;
  };
  const Rule<TimeParts> fixed = words<TimeParts>({
      {"start of|beginning of|first day of|the first day of|the 1st day of", portion(start)},
      {"middle of", portion(middle)},
      {"end of|last day of|final day of|close of", portion(end)},
      {"early|early in|early on", portion(early)},
      {"mid|mid-", portion(mid)},
      {"late|late in|late on", portion(late)},
      {"rest of|remainder of|later|later in|later on", portion(rest)},
      {"earlier|earlier in|earlier on", portion(so_far)},
      {"before|prior to", strictly(before)},
      {"by|until|till|til|through|thru|'til|'till|up until|up to|up till|no later than|"
       "not later than|on or before|no later then",
       related(before)},
      {"after", strictly(after)},
      {"starting|starting from|beginning|as of|no earlier than|not before|on or after",
       related(after)},
      {"since|ever since", since},
      {"at the latest|or earlier|or before", related(before, back)},
      {"onward|onwards|at the earliest|or later|or after", related(after, back)},
      {"just gone|gone", {.which = Which::past, .binding = back}},
      {"coming up", {.which = Which::coming, .binding = back}},
      {"after next", {.step = Step{Grain::week, 2}, .binding = back}},
      {"before last", {.step = Step{Grain::week, -2}, .binding = back}},
      {"week of|the week of", {.whole_week = true, .binding = Binding::to_next}},
      {"same time|this time", {.same_time = true}},
  });
  // "From Monday on", but not "from 3 on Monday".
  const Rule<TimeParts> on = words<TimeParts>({{"on", related(after, back)}})[keep] >>
                             &(x3::eoi | x3::standard::char_(".,?!"));
  return first_of<TimeParts>({fixed, on});
}

/// "every other", "daily", "Mondays", "and Friday", "except Sunday".
Rule<TimeParts> english_recurring(const Rule<Duration>& duration) {
  using enum Grain;
  const auto days = [](Weekdays some) { return TimeParts{.weekdays = some, .plural = true}; };
  const auto each = [](DayPart part) { return TimeParts{.day_part = part, .plural = true}; };
  TimeParts nightly = every(day);
  nightly.day_part = evening;
  TimeParts weeknights = days(working_days);
  weeknights.day_part = evening;
  WordTable<TimeParts> table = {
      {"weekday|weekdays|week day|week days|weekday's|workday|workdays|work day|work days|"
       "working day|working days|business day|business days|weekdaily",
       days(working_days)},
      {"weeknight|weeknights|week night|week nights", weeknights},
      {"weekends|weekend day|weekend days", {.weekend = true, .plural = true}},
      {"mornings", each(morning)},
      {"afternoons", each(afternoon)},
      {"evenings|nights", each(evening)},
      {"daily|everyday|once a day|every day of the week|everyday of the week|seven days a week",
       every(day)},
      {"nightly", nightly},
      {"hourly|once an hour", every(hour)},
      {"weekly|once a week", every(week)},
      {"fortnightly|biweekly|bi-weekly", every(week, 2)},
      {"monthly|once a month", every(month)},
      {"quarterly|every quarter", every(month, 3)},
      {"yearly|annually|once a year", every(year)},
  };
  const Rule<int> plural = english_weekday("s");
  const auto make_plural = with([](TimeParts& parts, const auto&) { parts.plural = true; });
  const Rule<TimeParts> weekday =
      first_of<TimeParts>({plural[set_weekday][make_plural], english_weekday()[set_weekday]});
  const auto follow =
      with([](TimeParts& parts, const auto&) { parts.binding = Binding::to_previous; });
  const auto leave_out =
      with([](TimeParts& parts, const TimeParts& read) { parts.except |= read.weekdays; });
  const Rule<TimeParts> left_out = first_of<TimeParts>(
      {weekday, words<TimeParts>({{"weekends|the weekend", days(~working_days)}})});
  const Rule<bool> whole_days = words("night|weekend|week day|week end|week night");
  const Rule<Duration> gap = first_of<Duration>({duration, english_unit()});
  const auto twice = with([](TimeParts& parts, const auto&) {
    parts.repeat = Repeat{parts.repeat.value_or(Repeat{}).unit, 2};
  });
  const Rule<bool> other = words("every other|every second|each second|alternate|alternating");
  return first_of<TimeParts>({
      words(table),
      plural[set_weekday][make_plural],
      -x3::lit(',') >> words("and|&") >> weekday[keep][follow],
      words("except|except for|except on|but|but not|excluding|apart from")[follow] >>
          left_out[leave_out] >> *(-x3::lit(',') >> -words("and|or") >> left_out[leave_out]),
      other >> !whole_days >> english_unit()[set_repeat][twice],
      words<TimeParts>({{"every third day", every(day, 3)}, {"every fourth day", every(day, 4)}}),
      words<TimeParts>({{"every other|alternate|alternating", every(std::nullopt, 2)}}),
      words("every|each|once every") >> !whole_days >>
          !(words("second") >> (english_weekday() | words("of"))) >> gap[set_repeat],
      -words("at|in") >> words("intervals of") >> duration[set_repeat],
      duration[set_repeat] >> words("intervals|interval|increments|apart"),
      words<TimeParts>({{"every|each|every single|each and every", every(std::nullopt)}}),
  });
}

/// "next week", "the month after next", "the quarter".
Rule<Step> english_step() {
  const Rule<Step> unit = words<Step>({{"week|weeks", {Grain::week}},
                                       {"month|months", {Grain::month}},
                                       {"quarter", {.unit = Grain::month, .by_quarters = true}},
                                       {"year|years", {Grain::year}}});
  const auto take_unit = with([](Step& step, const Step& read) {
    step.unit = read.unit;
    step.by_quarters = read.by_quarters;
  });
  const Rule<Step> which = words<Step>({
      {"this|current|all|the whole|the entire|all this", {}},
      {"the", {.may_go_on = true}},
      {"next|following|coming|upcoming|this coming|this upcoming|this next", {.count = 1}},
      {"last|previous|this last|this past", {.count = -1}},
  });
  return first_of<Step>({
      which[keep] >> !words("week end|week day|week days") >> unit[take_unit] >>
          !words("after next|before last|of|to|past"),
      unit[keep] >> words<int>({{"after next", 2}, {"before last", -2}})[set(&Step::count)],
      words<Step>({{"the day|all day", {Grain::day, 0}}})[keep] >> !words("after|before|of"),
  });
}

/// Times that count from now or from another: "next week", "in ten minutes", "two days before".
Rule<TimeParts> english_relative_time(const Rule<Duration>& duration) {
  const Rule<Which> which =
      words<Which>({{"this", Which::current},
                    {"coming|upcoming|this coming|this upcoming", Which::coming},
                    {"next|following|this next", Which::next},
                    {"last|previous|this last", Which::last},
                    {"past|this past", Which::past}});
  const Rule<Duration> one_or_more = first_of<Duration>({duration, english_unit()});
  // The length is read once, and the words after it say what it is.
  const auto place_length = with([](TimeParts& parts, const TimeParts& where) {
    const Duration length = parts.from_now.value_or(Duration{});
    const auto scaled = [&](const std::optional<Duration>& sign) {
      return sign ? std::optional(length.times(sign->seconds)) : std::nullopt;
    };
    parts = {.from_now = scaled(where.from_now),
             .offset = scaled(where.offset),
             .is_shift = where.is_shift};
  });
  const Duration forwards{.seconds = 1};
  const Duration backwards{.seconds = -1};
  const Rule<TimeParts> direction = words<TimeParts>(
      {{"from now|hence|from right now|from current time|out", {.from_now = forwards}},
       {"later", {.from_now = forwards, .is_shift = true}},
       {"ago|back", {.from_now = backwards}},
       {"after|from", {.offset = forwards}},
       {"before|prior to|ahead of", {.offset = backwards}}});
  const auto set_weeks = with([](TimeParts& parts, const Duration& length) {
    parts.offset = length;
    return length.grain == Grain::week;
  });
  const Rule<bool> near_day = words("today|tomorrow|yesterday") | x3::omit[english_weekday()];
  return first_of<TimeParts>({
      english_step()[set(&TimeParts::step)],
      words("in") >> -words("about|another|exactly|like|around|approximately") >>
          duration[set_length(&TimeParts::from_now, 1)] >> -words("time|' time|'s time|from now"),
      words("next|coming|upcoming|following|within|within the next") >> !words("week end") >>
          one_or_more[set_length(&TimeParts::stretch, 1)],
      words("last|past|previous") >> one_or_more[set_length(&TimeParts::stretch, -1)],
      which[set(&TimeParts::which)],
      // "The week before Christmas" is no one day.
      !(words("week|month|year") >> words("before|after|prior to")) >>
          one_or_more[set(&TimeParts::from_now)] >> direction[place_length],
      // To the British, "a week on Friday" and "Friday week" are seven days after it.
      duration[set_weeks] >> -words("on") >> &near_day,
      words<TimeParts>(
          {{"week", {.offset = Duration::of(Grain::week), .binding = Binding::to_previous}}}),
  });
}

}  // namespace

Rule<TimeParts> english_time_part(const NumberRules& numbers, const Rule<Duration>& duration,
                                  const std::string& region) {
  const Rule<TimeParts> date = english_date(numbers, region);
  const Rule<TimeParts> modifier = english_modifier();
  const auto is_nth = with([](TimeParts& parts, const TimeParts& read) {
    parts = read;
    return read.nth || read.season;
  });
  const Rule<TimeParts> named = english_named_time(region);
  return first_of<TimeParts>({
      words("at") >> &words("this time|the same time") >> -words("the") >> modifier[keep] >>
          &(named | words("next|last|on")),
      named,
      english_recurring(duration),
      modifier,
      // "The last Friday of May" is not last Friday.
      &words("last|the last|second|next") >> date[is_nth],
      english_relative_time(duration),
      date,
      english_time_on_clock(numbers),
  });
}

}  // namespace espalier::values
