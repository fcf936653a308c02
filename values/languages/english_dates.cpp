#include "values/languages/english.h"

namespace espalier::values {

Rule<int> english_weekday(const std::string& ending) {
  constexpr std::array names = {"monday", "tuesday",  "wednesday", "thursday",
                                "friday", "saturday", "sunday"};
  constexpr std::array short_names = {"|mon", "|tues|tue", "|weds|wed", "|thurs|thur|thu",
                                      "|fri", "|sat",      "|sun"};
  WordTable<int> table;
  for (std::size_t day = 0; day < names.size(); ++day) {
    table.emplace_back(names[day] + (ending.empty() ? short_names[day] : ending), day + 1);
  }
  return words(table);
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

namespace {

constexpr std::array southern_regions = {"AU", "NZ", "ZA"};

Rule<int> short_year() {
  return between(digit_run<2>(), 0,
                 99)[with([](int& value, int read) { value = read + (read < 40 ? 2000 : 1900); })];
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

/// 3/4, 3.4.27, 2027-03-04 or 20270304.
Rule<TimeParts> english_date_in_digits(bool day_first) {
  const Rule<int> twelve = between(digit_run<1, 2>(), 1, 12);
  const Rule<int> thirty_one = between(digit_run<1, 2>(), 1, 31);
  const auto any_year = first_of<int>({year_in_digits(), short_year()})[set(&TimeParts::year)];
  const auto numeric = [&](const auto& first, const auto& second) {
    const auto dash_or_dot = x3::standard::char_("-.");
    return first_of<TimeParts>({first >> '/' >> second >> -('/' >> any_year),
                                first >> dash_or_dot >> second >> dash_or_dot >> any_year});
  };
  const Rule<TimeParts> month_day =
      numeric(twelve[set(&TimeParts::month)], thirty_one[set(&TimeParts::day)]);
  const Rule<TimeParts> day_month =
      numeric(thirty_one[set(&TimeParts::day)], twelve[set(&TimeParts::month)]);
  const Rule<TimeParts> compact =
      between(digit_run<8>(), 19'00'01'01, 20'99'12'31)[with([](TimeParts& parts, int all) {
        parts = {.year = all / 10'000, .month = all / 100 % 100, .day = all % 100};
        return parts.month >= 1 && parts.month <= 12;
      })];
  return first_of<TimeParts>({year_first_date(), compact, day_first ? day_month : month_day,
                              day_first ? month_day : day_month});
}

/// "Q3", "the second quarter", "summer". A season is three whole months.
Rule<int> english_season(const NumberRules& numbers, const std::string& region) {
  const int half_year = std::ranges::count(southern_regions, region) > 0 ? 6 : 0;
  const auto from = [half_year](int month) { return ((month + half_year - 1) % 12) + 1; };
  const auto of_quarter = with([](int& month, int quarter) { month = (3 * quarter) - 2; });
  return first_of<int>({
      words<int>({{"spring|springtime", from(3)},
                  {"summer|summertime", from(6)},
                  {"autumn|fall", from(9)},
                  {"winter|wintertime", from(12)}}),
      words("q|quarter") >>
          between(first_of<double>({digit_run<1>(), numbers.whole}), 1, 4)[of_quarter],
      between(numbers.ordinal, 1, 4)[of_quarter] >> words("quarter|qtr"),
      words<int>({{"last quarter of|final quarter of", 10}}),
  });
}

/// "the second Friday", "the last week of".
Rule<TimeParts> english_nth(const NumberRules& numbers) {
  const Rule<bool> of_a_month =
      words("of|in") >>
      (english_month() | x3::standard::digit |
       (words("the|this|next|last|every|each|a") >> -words("next") >> words("month|year|quarter")));
  const Rule<bool> named = x3::omit[english_weekday()] | words("week|weekend");
  const Rule<int> nth = first_of<int>({
      words<int>({{"second to last|second last|next to last|penultimate", -2}})[keep] >> &named,
      words<int>({{"last|final", -1}})[keep] >> &(named >> of_a_month),
      between(numbers.ordinal, 1, 5)[keep] >> &named,
  });
  return -words("the") >> nth[set(&TimeParts::nth)] >> -words("week");
}

}  // namespace

Rule<TimeParts> english_date(const NumberRules& numbers, const std::string& region) {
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
      !(english_month() | numbers.amount | '/' | words("st|nd|rd|th"));
  const auto weekday = english_weekday()[set_weekday];
  const auto mark = -x3::standard::char_("-/,");
  const auto in_year =
      -((mark >> -words("of") >> year) | (words("of|'") >> short_year()[set(&TimeParts::year)]));

  return first_of<TimeParts>({
      english_nth(numbers),
      -words("the") >> english_season(numbers, region)[set(&TimeParts::season)],
      !words("may i|may we|may you|may be|may have|may not") >> month >>
          -(mark >> -words("the") >> day) >> in_year,
      -words("the") >> day >> -words("day") >> -words("of|-|/") >> month >> in_year,
      cardinal[set(&TimeParts::day)] >>
          &(words("-|–|to") >> first_of<int>({nth, cardinal}) >> -words("of") >> english_month()),
      &x3::standard::digit >> english_date_in_digits(region != "US")[keep],
      year_in_digits()[set(&TimeParts::year)] >> x3::standard::char_("-/") >> month >> mark >> day,
      // Alone, "second" is no date.
      (words("the") | &x3::standard::digit |
       &(nth >> words("of the month|of next|of this|of every|of each"))) >>
          nth[set(&TimeParts::day)] >> (words("day of") | !(english_unit() | words("quarter"))),
      weekday >> late_day[set(&TimeParts::day)],
      weekday,
      (words("in|the year") >> year) | (year_in_digits()[set(&TimeParts::year)] >> !am_or_pm()),
  });
}

}  // namespace espalier::values
