// Chinese durations and times, and the language as a whole.

#include "values/languages/clocks.h"
#include "values/languages/numbers.h"

namespace espalier::values {
namespace {

/// 一个半小时, 三年半, 一小时二十分.
Rule<Duration> chinese_duration(const NumberRules& numbers) {
  using enum Grain;
  const Rule<Duration> unit = words<Duration>({{"秒|秒钟|秒鐘", Duration::of(second)},
                                               {"分|分钟|分鐘", Duration::of(minute)},
                                               {"刻钟|刻鐘", Duration::of(minute).times(15)},
                                               {"小时|小時|钟头|鐘頭", Duration::of(hour)},
                                               {"天", Duration::of(day)},
                                               {"周|週|星期|礼拜|禮拜", Duration::of(week)},
                                               {"年", Duration::of(year)}});
  // Without its 个, 三月 is March.
  const Rule<Duration> counted_unit =
      unit[keep] | words<Duration>({{"月", Duration::of(month)}})[keep];
  const Rule<bool> each = words("个|個");
  const auto count = numbers.amount[set(&Term::count)];
  const auto half = words("半")[with([](Term& term, bool) { term.count += 0.5; })];
  const Rule<Term> term = first_of<Term>({
      count >> each >> -half >> counted_unit[set(&Term::unit)],
      !(year_in_digits() >> words("年")) >> count >> unit[set(&Term::unit)] >>
          -(half >> -words("钟|鐘")),
      words<double>({{"半", 0.5}})[set(&Term::count)] >>
          ((each >> counted_unit[set(&Term::unit)]) | unit[set(&Term::unit)]),
  });
  const Rule<Duration> length = term[as_length];
  return length[keep] >> *(-words("又|零") >> length[append_smaller]);
}

/// 两点半, 八点零五分, 差一刻八点, 7:30.
Rule<Clock> chinese_clock(const NumberRules& numbers) {
  const Rule<int> sixty = -words("零|〇") >> between(numbers.whole, 0, 59)[keep];
  const Rule<int> minutes = first_of<int>({
      words<int>({{"半", 30}, {"一刻|1刻", 15}, {"三刻|3刻", 45}}),
      sixty[keep] >> words("分") >> !words("钟|鐘"),
      // Without its 分, a lone digit is more likely a count: 八点一个会.
      (&words("零|〇|0") >> sixty[keep]) | between(numbers.whole, 10, 59)[keep],
  });
  const Rule<int> seconds = sixty[keep] >> words("秒");
  const auto hour = between(numbers.whole, 0, 24)[set_hour] >> words("点|點|时|時");
  return first_of<Clock>({
      digital_clock()[keep] >> -am_or_pm()[set_half],
      words("差") >> minutes[set_early] >> hour,
      hour >> -(words("钟|鐘|整") | (words("差") >> minutes[set_early]) |
                (-words("过|過") >> minutes[set_minute] >> -seconds[set_second])),
  });
}

WordTable<TimeParts> chinese_holidays() {
  using enum Holiday::Rule;
  const auto on = [](const Holiday& holiday) { return TimeParts{.holiday = holiday}; };
  return {
      {"元旦", on({date, 1, 1})},
      {"情人节|情人節", on({date, 2, 14})},
      {"劳动节|勞動節", on({date, 5, 1})},
      {"儿童节|兒童節", on({date, 6, 1})},
      {"国庆|国庆节", on({date, 10, 1})},
      {"平安夜", on({date, 12, 24})},
      {"圣诞|圣诞节|聖誕|聖誕節", on({date, 12, 25})},
      {"除夕|大年三十", on({.rule = chinese_date, .offset = -1})},
      {"春节|春節|大年初一", on({chinese_date, 1, 1})},
      {"元宵节|元宵節", on({chinese_date, 1, 15})},
      {"端午|端午节|端午節", on({chinese_date, 5, 5})},
      {"七夕", on({chinese_date, 7, 7})},
      {"中秋|中秋节|中秋節", on({chinese_date, 8, 15})},
      {"重阳节|重陽節", on({chinese_date, 9, 9})},
  };
}

/// The words that bear on a time beside them, or make it recur.
WordTable<TimeParts> chinese_modifiers() {
  constexpr Binding back = Binding::to_previous;
  const auto edge = [](Grain unit, Portion portion) {
    return TimeParts{.step = Step{.unit = unit, .may_go_on = true}, .portion = portion};
  };
  const auto each = [](DayPart part) { return TimeParts{.day_part = part, .plural = true}; };
  return {
      {"前|之前|以前|为止|為止", related(Relation::before, back)},
      {"后|後|之后|之後|以后|以後", related(Relation::after, back)},
      {"以来|以來", {.relation = Relation::after, .looks_back = true, .binding = back}},
      {"开始|開始|起", related(Relation::after, back)},
      {"晚些时候|晚些時候", {.portion = Portion::rest, .binding = back}},
      {"月初", edge(Grain::month, Portion::start)},
      {"月中", edge(Grain::month, Portion::middle)},
      {"月底|月末", edge(Grain::month, Portion::end)},
      {"年初", edge(Grain::year, Portion::start)},
      {"年底|年末", edge(Grain::year, Portion::end)},
      {"初", {.portion = Portion::start, .binding = back}},
      {"底", {.portion = Portion::end, .binding = back}},
      {"上旬", {.portion = Portion::early, .binding = back}},
      {"中旬", {.portion = Portion::mid, .binding = back}},
      {"下旬", {.portion = Portion::late, .binding = back}},
      {"每天|每日|天天", every(Grain::day)},
      {"每小时|每个小时|每小時", every(Grain::hour)},
      {"每月|每个月|每個月", every(Grain::month)},
      {"每隔一天|每隔1天|每隔一日", every(Grain::day, 2)},
      {"每隔一周|每隔一週|隔周", every(Grain::week, 2)},
      {"每年", every(Grain::year)},
      {"每|每个|每個|每逢", every(std::nullopt)},
      {"每早", each(morning)},
      {"每晚", each(evening)},
      {"工作日", {.weekdays = working_days, .plural = true}},
  };
}

/// The phrases that need no grammar.
Rule<TimeParts> chinese_named_time() {
  const auto years_on = [](int count) { return TimeParts{.step = Step{Grain::year, count}}; };
  WordTable<TimeParts> table = {
      {"现在|現在|此刻|目前|当前|當前|马上|馬上|立刻", this_moment()},
      {"今天|今日|今儿", days_on(0)},
      {"明天|明日|明儿", days_on(1)},
      {"后天|後天", days_on(2)},
      {"大后天|大後天", days_on(3)},
      {"昨天|昨日", days_on(-1)},
      {"前天", days_on(-2)},
      {"大前天", days_on(-3)},
      {"今早|今晨|今早上", days_on(0, morning)},
      {"今晚|今夜|今晚上", days_on(0, evening)},
      {"明早|明晨|明早上", days_on(1, morning)},
      {"明晚|明晚上", days_on(1, evening)},
      {"昨晚|昨夜|昨晚上", days_on(-1, evening)},
      {"凌晨", {.day_part = small_hours}},
      {"早上|早晨|清晨|一早", {.day_part = morning}},
      {"上午", {.day_part = forenoon}},
      {"中午|正午", {.day_part = midday}},
      {"下午|午后|午後", {.day_part = afternoon}},
      {"晚上|傍晚|夜里|夜裡|夜间|夜晚", {.day_part = evening}},
      {"深夜|半夜", {.day_part = DayPart{23, 27}}},
      {"午夜", {.clock = Clock{.hour = 24}}},
      {"今年", years_on(0)},
      {"明年", years_on(1)},
      {"后年|後年", years_on(2)},
      {"去年", years_on(-1)},
      {"前年", years_on(-2)},
  };
  std::ranges::copy(chinese_modifiers(), std::back_inserter(table));
  std::ranges::copy(chinese_holidays(), std::back_inserter(table));
  return words(table);
}

/// 下周三, 周末, 上个月, 2026年, 三月, 五号.
Rule<TimeParts> chinese_calendar_date(const NumberRules& numbers) {
  const Rule<bool> week = words("周|週|星期|礼拜|禮拜");
  const Rule<int> weekday = words<int>(
      {{"一|1", 1}, {"二|2", 2}, {"三|3", 3}, {"四|4", 4}, {"五|5", 5}, {"六|6", 6}, {"日|天", 7}});
  const auto in_week = weekday[set_weekday] | words("末")[set(&TimeParts::weekend)];
  const Rule<int> count =
      words<int>({{"这|這|本", 0}, {"下", 1}, {"下下", 2}, {"上", -1}, {"上上", -2}})[keep] >>
      -words("个|個|一个|一個");
  const auto step_by = [](Grain unit) {
    return with([unit](TimeParts& parts, int steps) { parts.step = Step{unit, steps}; });
  };
  const auto by_quarters =
      with([](TimeParts& parts, int steps) { parts.step = {Grain::month, steps, true}; });
  const auto of_quarter =
      with([](TimeParts& parts, int quarter) { parts.season = (3 * quarter) - 2; });
  const auto follow =
      with([](TimeParts& parts, const auto&) { parts.binding = Binding::to_previous; });
  // A year is said digit by digit.
  const Rule<int> digit = words<int>({{"零|〇", 0},
                                      {"一", 1},
                                      {"二", 2},
                                      {"三", 3},
                                      {"四", 4},
                                      {"五", 5},
                                      {"六", 6},
                                      {"七", 7},
                                      {"八", 8},
                                      {"九", 9}});
  const Rule<double> four_digits =
      x3::repeat(4)[digit[with([](double& year, int next) { year = (10 * year) + next; })]];
  const Rule<int> year = first_of<int>({year_in_digits(), between(four_digits, 1900, 2199)});
  return first_of<TimeParts>({
      count[step_by(Grain::week)] >> week >> -in_week,
      count[step_by(Grain::month)] >> words("月"),
      count[by_quarters] >> words("季度"),
      -words("第") >> between(numbers.whole, 1, 4)[of_quarter] >> words("季度"),
      week >> in_week,
      words("和|、") >> week >> weekday[set_weekday][follow],
      year_first_date(),
      year[set(&TimeParts::year)] >> words("年"),
      between(numbers.whole, 1, 12)[set(&TimeParts::month)] >> words("月|月份"),
      between(numbers.whole, 1, 31)[set(&TimeParts::day)] >>
          (words("日|号|號") | &(words("到|至|-|~") >> numbers.whole >> words("日|号|號"))),
  });
}

/// A code is said digit by digit.
Rule<std::string> chinese_digit() {
  return words<std::string>({{"零|〇", "0"},
                             {"一|幺", "1"},
                             {"二|两|兩", "2"},
                             {"三", "3"},
                             {"四", "4"},
                             {"五", "5"},
                             {"六", "6"},
                             {"七", "7"},
                             {"八", "8"},
                             {"九", "9"}});
}

WordMap<std::string> chinese_units() {
  return word_map<std::string>({
      {"摄氏度|攝氏度|c|°c", "celsius"},
      {"华氏度|華氏度", "fahrenheit"},
      {"%", "percent"},
      {"毫米", "millimeter"},
      {"厘米|公分", "centimeter"},
      {"米", "meter"},
      {"公里|千米|km", "kilometer"},
      {"英里", "mile"},
      {"克", "gram"},
      {"公斤|千克|kg", "kilogram"},
      {"毫升|ml", "milliliter"},
      {"升", "liter"},
      {"元|块|塊|块钱", "CNY"},
      {"美元", "USD"},
      {"欧元|歐元", "EUR"},
      {"日元", "JPY"},
  });
}

}  // namespace

Language chinese() {
  const NumberRules numbers = chinese_numbers();
  const Rule<Duration> duration = chinese_duration(numbers);
  const Rule<bool> later = words("后|後|以后|以後|之后|之後");
  const auto is_within_days = with([](const TimeParts& parts, const auto&) {
    return parts.repeat && parts.repeat->unit < Grain::day;
  });
  const Rule<TimeParts> time_part = first_of<TimeParts>({
      words("每") >> duration[set_repeat],
      // Of days, 每隔两天 is every second one to some, and every third to others.
      words("每隔") >> duration[set_repeat] >> x3::eps[is_within_days],
      chinese_named_time(),
      chinese_calendar_date(numbers),
      chinese_clock(numbers)[set(&TimeParts::clock)],
      duration[set_length(&TimeParts::from_now, 1)] >> later,
      duration[set_length(&TimeParts::from_now, -1)] >> words("前|以前|之前"),
      words("过|過|再过|再過") >> duration[set_length(&TimeParts::from_now, 1)] >> -later,
      words("未来|未來|接下来|接下來|今后") >> duration[set_length(&TimeParts::stretch, 1)],
      duration[set_length(&TimeParts::stretch, 1)] >> words("内|內|之内|以内"),
      words("过去|過去") >> duration[set_length(&TimeParts::stretch, -1)],
  });
  const WordSet before = word_set("到|至|为|為|成|在|于|大约|大約|大概|约|約");
  WordSet before_times = before;
  before_times.merge(word_set("从|從"));
  const WordSet roughly = word_set("左右");
  return with_unit_margins({
      .number = numbers.number.reader(),
      .ordinal = numbers.ordinal.reader(),
      .percent = numbers.percent.reader(),
      .duration = duration.reader(),
      .time_part = time_part.reader(),
      .spelled_digits = chinese_digit().reader(),
      .margins = {Margins{before, word_set("度|°|档|檔|挡|级|級|格|个|個|次|人|位|左右")},
                  {before, word_set("个|個|首|条|條|排|名|次|页|頁|集")},
                  {before, roughly},
                  {before, word_set("左右|后|後|以后|之后|内|內")},
                  {before_times, word_set("左右|的时候|的時候")}},
      .units_after = chinese_units(),
      .directions = word_map<Relation>({{"后|後|以后|之后", Relation::after}}),
      .hours_of_occasions = word_map<int>(
          {{"起床|叫醒", 1}, {"早饭|早餐|日出", 5}, {"晚饭|晚餐|晚会|演唱会|日落", 9}}),
      .clause_ends = word_set(",|;|。|?|!|然后|再"),
      .time_joints = word_set("的|,"),
      .until = word_set("到|至|-|~"),
      .conjunction = "和",
  });
}

}  // namespace espalier::values
