// English durations, clocks and zones.

#include "values/languages/english.h"

namespace espalier::values {

using x3::lit;

Rule<Duration> english_unit() {
  using enum Grain;
  return words<Duration>({{"second|seconds|sec|secs", Duration::of(second)},
                          {"minute|minutes|min|mins|mintues", Duration::of(minute)},
                          {"hour|hours|hr|hrs", Duration::of(hour)},
                          {"day|days|night|nights", Duration::of(day)},
                          {"week|weeks|wk|wks", Duration::of(week)},
                          {"fortnight|fortnights", Duration::of(week).times(2)},
                          {"month|months", Duration::of(month)},
                          {"year|years|yr|yrs", Duration::of(year)},
                          {"decade|decades", Duration::of(year).times(10)}});
}

Rule<Duration> english_duration(const NumberRules& numbers) {
  const Rule<Duration> unit = english_unit();
  const Rule<Duration> letter = words<Duration>({{"s", Duration::of(Grain::second)},
                                                 {"m", Duration::of(Grain::minute)},
                                                 {"h", Duration::of(Grain::hour)}});
  const Rule<double> count = first_of<double>({
      words<double>({{"half a|half an|half of a|half of an|half|half-an", 0.5},
                     {"quarter of an|quarter|a quarter of an|a quarter|quarter-", 0.25},
                     {"a half", 0.5},
                     {"couple|couple of|a couple|a couple of", 2}}),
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

namespace {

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
  const auto on_the_hour = with([](const Clock& clock, const auto&) { return clock.minute == 0; });
  const auto not_decimal = !(x3::lexeme[x3::standard::char_(".,:") >> x3::standard::digit]);
  return first_of<Clock>({
      digital_clock(),
      hour[set_hour] >> x3::no_skip[lit('.') >> &x3::standard::digit] >>
          between(digit_run<2>(), 0, 59)[set_minute] >> not_decimal >> not_a_count,
      // 15h30, though 1h30 is more often a length.
      between(digit_run<1, 2>(), surely_clock ? 0 : 6, 23)[set(&Clock::hour)] >>
          x3::no_skip[lit('h')] >>
          (x3::no_skip[&x3::standard::digit] >> between(digit_run<2>(), 0, 59)[set_minute] >>
               !words("m|min") |
           x3::eps(surely_clock) >> x3::no_skip[!x3::standard::alnum]),
      between(numbers.whole, 100, 2300)[split_digits][military] >> words("hours") >>
          x3::eps[on_the_hour],
      words("oh|zero") >> between(numbers.whole, 1, 9)[set(&Clock::hour)] >>
          (minute[set_minute] | words("hundred|hundred hours")),
      &lit('0') >> between(digit_run<4>(), 0, 959)[split_digits][military] >> -words("hours"),
      between(digit_run<3, 4>(), 100, 1259)[split_digits] >> not_decimal >> not_a_count,
      between(digit_run<4>(), 1300, 2359)[split_digits] >> (words("hours") | is_likely),
      // Between digits, a dash makes a stretch.
      hour[set_hour] >> -(lit('-') >> !x3::standard::digit) >> minute[set_minute] >> not_decimal >>
          not_a_count,
      between(in_words_or_digits, 1, 12)[set_hour] >> not_decimal >> not_a_count >>
          (x3::eps(surely_clock) |
           !(english_weekday("s") |
             words("weekends|weekdays|weeknights|mornings|afternoons|evenings"))),
      hour[set_hour] >> not_decimal >> not_a_count >> is_likely,
  });
}

/// With `surely_clock`, the words before it say that a time follows.
Rule<Clock> english_clock(const NumberRules& numbers, bool surely_clock) {
  const Rule<Clock> named = words<Clock>(
      {{"noon|12 noon|twelve noon|12noon|midday|mid day|mid-day|noontime", {.hour = 12}},
       {"midnight|12 midnight|twelve midnight", {.hour = 24}}});
  const Rule<bool> oclock = words("o'clock|oclock|o clock|o' clock|o 'clock");
  // Alone, 9A is a seat or a gate.
  const auto is_surely_half = with([surely_clock](const Clock& clock, const auto&) {
    return surely_clock || clock.grain < Grain::hour;
  });
  const Rule<int> letter =
      x3::no_skip[&x3::standard::alpha] >> words<int>({{"a", 0}, {"p", 12}})[keep];
  const Rule<Clock> plain =
      english_plain_clock(numbers, surely_clock)[keep] >> -oclock >>
      -((-lit('.') >> am_or_pm()[set_half]) | (x3::eps[is_surely_half] >> letter[set_half]) |
        (x3::eps[is_surely_half] >> words("hrs")));

  const auto take_hour = with([](Clock& clock, const Clock& read) {
    clock.hour = read.hour;
    clock.either_half = read.either_half;
    return read.grain == Grain::hour;
  });
  const Rule<int> any_minutes = between(numbers.amount, 1, 59);
  const Rule<int> minutes = first_of<int>({
      words<int>({{"quarter|a quarter", 15}, {"half", 30}}),
      words<int>({{"five and twenty", 25}}),
      any_minutes[keep] >> words("minute|minutes|min|mins"),
      any_minutes[with([](int& value, int read) { return (value = read) % 5 == 0; })],
  });
  const auto of_hour = (named[take_hour] | plain[take_hour]);
  // "5 to 7" and "10 to 4" are more often stretches, but "10 to 7" could not be much else.
  const auto counts_down = with([surely_clock](Clock& clock, const auto&) {
    const bool is_working_day = !surely_clock && clock.early == 10 && clock.hour % 12 < 7;
    return clock.early > clock.hour % 12 && !is_working_day;
  });
  const auto not_a_stretch = !(digit_run<1, 2>() >> words("to|till|til"));
  return first_of<Clock>({
      named,
      minutes[set_minute] >> words("past|after") >> of_hour,
      not_a_stretch >> !words("half") >> minutes[set_early] >> words("to|till|til") >> of_hour,
      !words("half") >> minutes[set_early] >> words("to|till|til") >> of_hour >>
          x3::eps[counts_down],
      not_a_stretch >> !words("half") >> minutes[set_early] >> words("of|before") >>
          !(english_month() | x3::standard::digit) >> of_hour,
      // To the British, "half seven" is half past.
      words<int>({{"half", 30}})[set_minute] >> !words("a|an") >> of_hour,
      plain,
  });
}

/// The IANA name that goes with each of some words.
Rule<const char*> english_zone_name() {
  const Rule<const char*> region = words<const char*>({
      {"eastern", "America/New_York"},
      {"central", "America/Chicago"},
      {"mountain", "America/Denver"},
      {"pacific", "America/Los_Angeles"},
      {"uk|british|british summer", "Europe/London"},
      {"central european|central european summer", "Europe/Berlin"},
      {"india|indian", "Asia/Kolkata"},
      {"china|beijing", "Asia/Shanghai"},
      {"japan", "Asia/Tokyo"},
      {"greenwich mean", "UTC"},
  });
  // People say "EST" all year, and mean what the clocks there show.
  const Rule<const char*> letters = words<const char*>({
      {"et|est|edt", "America/New_York"},
      {"ct|cst|cdt", "America/Chicago"},
      {"mt|mst|mdt", "America/Denver"},
      {"pt|pst|pdt", "America/Los_Angeles"},
      {"akst|akdt", "America/Anchorage"},
      {"hst", "Pacific/Honolulu"},
      {"utc|gmt|zulu", "UTC"},
      {"bst", "Europe/London"},
      {"cet|cest", "Europe/Berlin"},
      {"eet|eest", "Europe/Athens"},
      {"jst", "Asia/Tokyo"},
      {"aest|aedt", "Australia/Sydney"},
      {"nzst|nzdt", "Pacific/Auckland"},
  });
  return first_of<const char*>({region[keep] >> -words("standard|daylight") >> -words("time"),
                                letters[keep] >> !x3::standard::char_("+-")});
}

}  // namespace

Rule<TimeParts> english_time_on_clock(const NumberRules& numbers) {
  const auto clock = set(&TimeParts::clock);
  const auto as_second = with([](TimeParts& parts, const Clock& read) {
    parts = {.second_clock = read, .binding = Binding::to_previous};
  });
  const Rule<Clock> sure = english_clock(numbers, true);
  const Rule<Clock> plain = english_plain_clock(numbers, true);
  return first_of<TimeParts>({
      words("at|@") >> -words("about|around|exactly|approximately|like") >> sure[clock],
      words("and|&") >> -words("at") >> english_clock(numbers, false)[as_second],
      // "From ten to five" is a stretch.
      words("from") >> (plain[clock] >> &words("to|till|til")),
      words("from") >> &sure >> sure[clock] >> &words("to|till|til|until|-"),
      words("for") >> &(digit_run<1, 2>() >> x3::no_skip[&x3::standard::alpha] >> words("a|p")) >>
          sure[clock],
      english_clock(numbers, false)[clock],
  });
}

Rule<const TimeZone*> english_zone() {
  const Rule<const TimeZone*> known = english_zone_name()[with(
      [](const TimeZone*& zone, const char* name) { zone = TimeZone::named(name); })];
  const Rule<const TimeZone*> of_city(
      PrefixReader<const TimeZone*>([](std::string_view& text, const TimeZone*& zone) {
        constexpr std::size_t longest_city = 24;
        constexpr std::string_view time = " time";
        const std::size_t start = text.starts_with(' ') ? 1 : 0;
        const std::size_t end = text.substr(0, longest_city).find(time, start);
        zone = end != std::string_view::npos ? TimeZone::of_city(text.substr(start, end - start))
                                             : nullptr;
        text.remove_prefix(zone != nullptr ? end + time.size() : 0);
        return zone != nullptr;
      }));
  const Rule<const TimeZone*> either = known[keep] | of_city[keep];
  return ('(' >> either[keep] >> ')') | (-lit(',') >> either[keep]);
}

}  // namespace espalier::values
