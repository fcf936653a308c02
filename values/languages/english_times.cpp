// English durations and times, and the language as a whole.

#include "values/languages/clocks.h"
#include "values/languages/numbers.h"

namespace espalier::values {
namespace {

using x3::lit;

Rule<Duration> english_unit() {
  using enum Grain;
  return words<Duration>({{"second|seconds|sec|secs", Duration::of(second)},
                          {"minute|minutes|min|mins", Duration::of(minute)},
                          {"hour|hours|hr|hrs", Duration::of(hour)},
                          {"day|days|night|nights", Duration::of(day)},
                          {"week|weeks|wk|wks", Duration::of(week)},
                          {"fortnight|fortnights", Duration::of(week).times(2)},
                          {"month|months", Duration::of(month)},
                          {"year|years|yr|yrs", Duration::of(year)},
                          {"decade|decades", Duration::of(year).times(10)}});
}

/// "an hour and a half", "2 hours 10 minutes", "one hour thirty".
Rule<Duration> english_duration(const NumberRules& numbers) {
  const Rule<Duration> unit = english_unit();
  const Rule<Duration> letter = words<Duration>({{"s", Duration::of(Grain::second)},
                                                 {"m", Duration::of(Grain::minute)},
                                                 {"h", Duration::of(Grain::hour)}});
  const Rule<double> count = first_of<double>({
      words<double>({{"half a|half an|half of a|half of an|half|half-an", 0.5},
                     {"quarter of an|quarter", 0.25}}),
      numbers.amount[keep] >> -words("of a|of an"),
      words<double>({{"a|an|another", 1}}),
  });
  const Rule<double> and_a_bit =
      words<double>({{"and a half|and half", 0.5}, {"and a quarter", 0.25}});
  const auto add_count = with([](Term& term, double more) { term.count += more; });
  const Rule<Term> term = first_of<Term>({
      count[set(&Term::count)] >> -words("more|extra|additional|whole|full|-") >>
          unit[set(&Term::unit)] >> -(and_a_bit[add_count] >> !unit),
      digits('.')[set(&Term::count)] >> x3::no_skip[&x3::standard::alpha] >>
          letter[set(&Term::unit)],
      unit[set(&Term::unit)] >> and_a_bit[add_count],
      words("all|the whole") >> unit[set(&Term::unit)],
  });
  const Rule<Duration> length = term[as_length];

  const Rule<int> round_rest = between(numbers.amount, 10, 55)[keep] >>
                               !(unit | am_or_pm() | words(":|o'clock|times|%|percent|degrees"));
  const auto add_rest = with([](Duration& value, int rest) {
    const Grain next_down = value.grain == Grain::hour ? Grain::minute : Grain::second;
    return value.grain <= Grain::hour && rest % 5 == 0 &&
           value.append(Duration::of(next_down).times(rest));
  });
  return length[keep] >> *(-lit(',') >> -words("and") >> length[append_smaller]) >>
         -round_rest[add_rest];
}

/// The hour and the minutes in that order: "7:30", "seven oh five", "730", "seven o'clock".
Rule<Clock> english_plain_clock(const NumberRules& numbers, bool surely_clock) {
  const Rule<double> in_words_or_digits = first_of<double>({digit_run<1, 2>(), numbers.whole});
  const Rule<int> hour = between(in_words_or_digits, 0, 24);
  const Rule<int> minute = first_of<int>({
      between(digit_run<2>(), 0, 59),
      words("oh|o|zero") >> -lit('-') >> between(in_words_or_digits, 1, 9)[keep],
      between(numbers.whole, 10, 59),
  });
  const auto not_a_count = !(-lit('-') >> (english_unit() | words("st|nd|rd|th|%|percent|/")));
  const Rule<bool> oclock = words("o'clock|oclock|o clock|o' clock|o 'clock");
  const Rule<int> half = am_or_pm();
  // Out of context, 19 is a number and 1930 a year.
  const auto is_likely = (x3::eps(surely_clock) | &half | &oclock);
  const auto split_digits = with([](Clock& clock, int both) {
    clock = {both / 100, both % 100, 0, Grain::minute, both >= 100 && both < 1300};
    return clock.minute < 60;
  });
  const auto military = with([](Clock& clock, const auto&) { clock.either_half = false; });
  const auto not_decimal = !(x3::lexeme[x3::standard::char_(".,:") >> x3::standard::digit]);
  return first_of<Clock>({
      digital_clock(),
      hour[set_hour] >> x3::no_skip[lit('.') >> &x3::standard::digit] >>
          between(digit_run<2>(), 0, 59)[set_minute] >> not_decimal >> not_a_count,
      &lit('0') >> between(digit_run<4>(), 0, 959)[split_digits][military] >> -words("hours"),
      between(digit_run<3, 4>(), 100, 1259)[split_digits] >> not_decimal >> not_a_count,
      between(digit_run<4>(), 1300, 2359)[split_digits] >> (words("hours") | is_likely),
      hour[set_hour] >> -lit('-') >> minute[set_minute] >> not_decimal >> not_a_count,
      between(in_words_or_digits, 1, 12)[set_hour] >> not_decimal >> not_a_count,
      hour[set_hour] >> not_decimal >> not_a_count >> is_likely,
  });
}

/// With `surely_clock`, the words before it say that a time follows.
Rule<Clock> english_clock(const NumberRules& numbers, bool surely_clock) {
  const Rule<Clock> named = words<Clock>(
      {{"noon|12 noon|twelve noon|12noon|midday|mid day|mid-day|noontime", {.hour = 12}},
       {"midnight|12 midnight|twelve midnight", {.hour = 24}}});
  const Rule<bool> oclock = words("o'clock|oclock|o clock|o' clock|o 'clock");
  const Rule<int> half =
      first_of<int>({-lit('.') >> am_or_pm()[keep],
                     x3::no_skip[&x3::standard::alpha] >> words<int>({{"a", 0}, {"p", 12}})[keep]});
  const Rule<Clock> plain =
      english_plain_clock(numbers, surely_clock)[keep] >> -oclock >> -half[set_half];

  const auto take_hour = with([](Clock& clock, const Clock& read) {
    clock.hour = read.hour;
    clock.either_half = read.either_half;
    return read.grain == Grain::hour;
  });
  const Rule<int> any_minutes = between(numbers.amount, 1, 59);
  const Rule<int> minutes = first_of<int>({
      words<int>({{"quarter|a quarter", 15}, {"half", 30}}),
      any_minutes[keep] >> words("minute|minutes|min|mins"),
      any_minutes[with([](int& value, int read) { return (value = read) % 5 == 0; })],
  });
  const auto of_hour = (named[take_hour] | plain[take_hour]);
  // "5 to 7" is more often a stretch, or a change, but "10 to 7" could not be much else.
  const auto counts_down =
      with([](Clock& clock, const auto&) { return clock.early > clock.hour % 12; });
  const auto not_a_stretch = !(digit_run<1, 2>() >> words("to|till|til"));
  return first_of<Clock>({
      named,
      minutes[set_minute] >> words("past|after") >> of_hour,
      not_a_stretch >> !words("half") >> minutes[set_early] >> words("to|till|til") >> of_hour,
      !words("half") >> minutes[set_early] >> words("to|till|til") >> of_hour >>
          x3::eps[counts_down],
      plain,
  });
}

Rule<int> english_weekday() {
  return words<int>({{"monday|mon", 1},
                     {"tuesday|tues|tue", 2},
                     {"wednesday|weds|wed", 3},
                     {"thursday|thurs|thur|thu", 4},
                     {"friday|fri", 5},
                     {"saturday|sat", 6},
                     {"sunday|sun", 7}});
}

Rule<int> english_month() {
  return words<int>({{"january|jan|jan.", 1},
                     {"february|feb|feb.", 2},
                     {"march|mar", 3},
                     {"april|apr", 4},
                     {"may", 5},
                     {"june|jun", 6},
                     {"july|jul", 7},
                     {"august|aug|aug.", 8},
                     {"september|sept|sept.|sep", 9},
                     {"october|oct|oct.", 10},
                     {"november|nov|nov.", 11},
                     {"december|dec|dec.", 12}});
}

/// "1986", "two thousand and five", "twenty twenty six".
Rule<int> english_year(const NumberRules& numbers) {
  const auto add_years = with([](int& year, int within) { year = (100 * year) + within; });
  const Rule<int> within_century =
      between(numbers.whole, 10, 99)[keep] | (words("oh") >> between(numbers.whole, 1, 9)[keep]);
  const Rule<int> year =
      first_of<int>({year_in_digits(), between(numbers.whole, 1900, 2199),
                     between(numbers.whole, 19, 20)[keep] >> within_century[add_years]});
  return year[keep] >> !(am_or_pm() | english_unit());
}

/// A date that has a number in it, or a month or a year alone.
Rule<TimeParts> english_date(const NumberRules& numbers, bool day_first) {
  const auto month = english_month()[set(&TimeParts::month)];
  const auto year = english_year(numbers)[set(&TimeParts::year)];
  const Rule<int> nth = between(numbers.ordinal, 1, 31);
  const Rule<int> cardinal =
      between(first_of<double>({digit_run<1, 2>(), numbers.whole}), 1, 31)[keep] >>
      !(am_or_pm() | english_unit() | x3::lexeme[x3::standard::char_(":.") >> x3::standard::digit] |
        words("o'clock|oclock"));
  const auto day = first_of<int>({nth, cardinal})[set(&TimeParts::day)];
  // In "friday 7", the number is an hour.
  const Rule<int> late_day =
      cardinal[with([](int& value, int read) { return (value = read) > 12; })] >>
      !(english_month() | numbers.amount);
  const Rule<int> weekday = english_weekday();
  const auto mark = -x3::standard::char_("-/,");
  const auto in_year = -(mark >> -words("of") >> year);

  const Rule<int> twelve = between(digit_run<1, 2>(), 1, 12);
  const Rule<int> thirty_one = between(digit_run<1, 2>(), 1, 31);
  const Rule<int> short_year =
      between(digit_run<2>(), 0,
              99)[with([](int& value, int read) { value = read + (read < 40 ? 2000 : 1900); })];
  const auto any_year = first_of<int>({year_in_digits(), short_year})[set(&TimeParts::year)];
  const auto numeric = [&](const auto& first, const auto& second) {
    const auto dash_or_dot = x3::standard::char_("-.");
    return first_of<TimeParts>({first >> '/' >> second >> -('/' >> any_year),
                                first >> dash_or_dot >> second >> dash_or_dot >> any_year});
  };
  const Rule<TimeParts> month_day =
      numeric(twelve[set(&TimeParts::month)], thirty_one[set(&TimeParts::day)]);
  const Rule<TimeParts> day_month =
      numeric(thirty_one[set(&TimeParts::day)], twelve[set(&TimeParts::month)]);
  const Rule<TimeParts> in_digits = first_of<TimeParts>(
      {year_first_date(), day_first ? day_month : month_day, day_first ? month_day : day_month});

  return first_of<TimeParts>({
      !words("may i|may we|may you|may be|may have|may not") >> month >>
          -(mark >> -words("the") >> day) >> in_year,
      day >> -words("day") >> -words("of|-|/") >> month >> in_year,
      &x3::standard::digit >> in_digits[keep],
      year_in_digits()[set(&TimeParts::year)] >> x3::standard::char_("-/") >> month >> mark >> day,
      // Alone, "second" is no date.
      (words("the") | &x3::standard::digit) >> nth[set(&TimeParts::day)] >>
          (words("day of") | !(english_unit() | weekday)),
      weekday[set(&TimeParts::weekday)] >> late_day[set(&TimeParts::day)],
      weekday[set(&TimeParts::weekday)],
      (words("in|the year") >> year) | (year_in_digits()[set(&TimeParts::year)] >> !am_or_pm()),
  });
}

/// Where countries differ, these are the days of the United States.
WordTable<TimeParts> english_holidays() {
  using enum Holiday::Rule;
  using std::chrono::Monday, std::chrono::Sunday, std::chrono::Thursday;
  const auto on = [](const Holiday& holiday) { return TimeParts{.holiday = holiday}; };
  return {
      {"new year|new years|new year's|new years day|new year's day|new year day", on({date, 1, 1})},
      {"valentine's|valentines|valentine's day|valentines day", on({date, 2, 14})},
      {"st patrick's day|st. patrick's day|st patricks day|saint patrick's day", on({date, 3, 17})},
      {"good friday", on({.rule = easter, .offset = -2})},
      {"easter|easter day|easter sunday", on({easter})},
      {"easter monday", on({.rule = easter, .offset = 1})},
      {"mother's day|mothers day", on({weekday, 5, 8, Sunday})},
      {"memorial day", on({weekday, 5, 25, Monday})},
      {"father's day|fathers day", on({weekday, 6, 15, Sunday})},
      {"independence day", on({date, 7, 4})},
      {"labor day", on({weekday, 9, 1, Monday})},
      {"halloween", on({date, 10, 31})},
      {"veterans day|veteran's day", on({date, 11, 11})},
      {"thanksgiving|thanksgiving day", on({weekday, 11, 22, Thursday})},
      {"black friday", on({weekday, 11, 22, Thursday, 1})},
      {"christmas eve|xmas eve", on({date, 12, 24})},
      {"christmas|christmas day|xmas|xmas day", on({date, 12, 25})},
      {"boxing day", on({date, 12, 26})},
      {"new year's eve|new years eve|new year eve|nye", on({date, 12, 31})},
  };
}

/// The phrases that need no grammar.
Rule<TimeParts> english_named_time() {
  WordTable<TimeParts> table = {
      {"now|right now|just now|currently|at the moment|at present|at this time|at this moment|"
       "immediately|right away",
       this_moment()},
      {"today|todays|this day|all day today", days_on(0)},
      {"tomorrow|tomorrows|next day|following day|tmrw|tommorow|tomorow|tommorrow", days_on(1)},
      {"day after tomorrow", days_on(2)},
      {"yesterday|yesterdays", days_on(-1)},
      {"day before yesterday", days_on(-2)},
      {"this morning|this mornings", days_on(0, morning)},
      {"this afternoon|this afternoons|this arvo", days_on(0, afternoon)},
      {"tonight|tonights|tonite|this evening|this evenings|this night", days_on(0, evening)},
      {"last night|last nights|last evening", days_on(-1, evening)},
      {"morning|early morning|late morning|the am", {.day_part = morning}},
      {"afternoon|early afternoon|late afternoon|arvo", {.day_part = afternoon}},
      {"evening|early evening|late evening|night|nighttime|night time", {.day_part = evening}},
      {"weekend|week end|long weekend", {.weekend = true}},
      {"rest of|remainder of", {.rest = true}},
  };
  std::ranges::copy(english_holidays(), std::back_inserter(table));
  return words(table);
}

/// Times that count from now or from another: "next week", "in ten minutes", "two days before".
Rule<TimeParts> english_relative_time(const Rule<Duration>& duration) {
  const Rule<Grain> unit = words<Grain>(
      {{"week|weeks", Grain::week}, {"month|months", Grain::month}, {"year|years", Grain::year}});
  const Rule<Step> step = first_of<Step>({
      words<int>({{"this|the|current|all", 0},
                  {"next|following|coming|upcoming|this coming|this upcoming|this next", 1},
                  {"last|previous|this last|this past", -1}})[set(&Step::count)] >>
          unit[set(&Step::unit)] >> !words("after next|before last|of"),
      unit[set(&Step::unit)] >>
          words<int>({{"after next", 2}, {"before last", -2}})[set(&Step::count)],
      words<Step>({{"the day|all day", {Grain::day, 0}}})[keep] >> !words("after|before|of"),
  });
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
    parts = {.from_now = scaled(where.from_now), .offset = scaled(where.offset)};
  });
  const Duration forwards{.seconds = 1};
  const Duration backwards{.seconds = -1};
  const Rule<TimeParts> direction =
      words<TimeParts>({{"from now|later|hence|from right now", {.from_now = forwards}},
                        {"ago", {.from_now = backwards}},
                        {"after|from", {.offset = forwards}},
                        {"before|prior to|ahead of", {.offset = backwards}}});
  return first_of<TimeParts>({
      step[set(&TimeParts::step)],
      words("in") >> -words("about|another|exactly") >>
          duration[set_length(&TimeParts::from_now, 1)] >> -words("time|' time|'s time|from now"),
      words("next|coming|upcoming|following|within|within the next") >>
          one_or_more[set_length(&TimeParts::stretch, 1)],
      words("last|past|previous") >> one_or_more[set_length(&TimeParts::stretch, -1)],
      which[set(&TimeParts::which)],
      one_or_more[set(&TimeParts::from_now)] >> direction[place_length],
  });
}

}  // namespace

Language english(bool day_first) {
  const NumberRules numbers = english_numbers();
  const Rule<Duration> duration = english_duration(numbers);
  const Rule<TimeParts> time_part = first_of<TimeParts>({
      english_named_time(),
      english_relative_time(duration),
      english_date(numbers, day_first),
      words("at|@") >> english_clock(numbers, true)[set(&TimeParts::clock)],
      // "From ten to five" is a stretch.
      words("from") >> english_plain_clock(numbers, true)[set(&TimeParts::clock)] >>
          &words("to|till|til"),
      english_clock(numbers, false)[set(&TimeParts::clock)],
  });
  const std::string roughly = "about|around|approximately|exactly|roughly|just|";
  const Margins of_numbers = {
      word_set(roughly + "to|by|at|for|of|on|up|down|level|number|no.|#|$|£|€"),
      word_set("degree|degrees|°|celsius|centigrade|fahrenheit|c|f|%|percent|per cent|dollar|"
               "dollars|bucks|$|euro|euros|€|pound|pounds|times|step|steps|notch|notches|"
               "level|levels|points|people|more|mile|miles|km|kilometers|kilometres|meters|metres|"
               "feet|inches|kg|kilos|grams|liters|litres|mph")};
  return with_openers({
      .number = numbers.number.reader(),
      .ordinal = numbers.ordinal.reader(),
      .percent = numbers.percent.reader(),
      .duration = duration.reader(),
      .time_part = time_part.reader(),
      .margins = {of_numbers,
                  {word_set("the|my|to|on|for"), word_set("one")},
                  {word_set(roughly + "to|by|at|for|of|up|down"), {}},
                  {word_set(roughly + "for|to|by|of|in|at|on|from|with|after|within|over|the|a|an|"
                                      "another|extra|additional|next"),
                   word_set("more|long|longer|before|prior|early|earlier|later|after|ahead|"
                            "beforehand|in advance|from now")},
                  {word_set(roughly +
                            "for|at|on|to|by|of|from|until|till|before|after|"
                            "during|over|through|throughout|since|starting|the|a|later|"
                            "early|earlier|late|sometime|in the|in|month of|all|all day|all of"),
                   word_set("'s|sharp|ish")}},
      .time_joints = word_set(",|on|at|of|in|for|the|around|about|by|before|after|'s|early|late"),
      .until = word_set("to|until|till|til|through|thru|-|–"),
      .between = "between",
      .conjunction = "and",
  });
}

}  // namespace espalier::values
