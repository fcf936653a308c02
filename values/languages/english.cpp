// English as a whole, with its units and its codes.

#include "values/languages/english.h"

namespace espalier::values {
namespace {

/// "Degrees" has no name, since it does not say of which scale.
WordMap<std::string> english_units(const std::string& dollars, const std::string& region) {
  return word_map<std::string>({
      {"celsius|centigrade|c|°c|° c|degrees celsius|degrees centigrade|degrees c|degree celsius",
       "celsius"},
      {"fahrenheit|f|°f|° f|degrees fahrenheit|degrees f|degree fahrenheit", "fahrenheit"},
      {"kelvin", "kelvin"},
      {"%|percent|per cent", "percent"},
      {"mm|millimeter|millimeters|millimetre|millimetres", "millimeter"},
      {"cm|centimeter|centimeters|centimetre|centimetres", "centimeter"},
      {"m|meter|meters|metre|metres", "meter"},
      {"km|kms|kilometer|kilometers|kilometre|kilometres", "kilometer"},
      {"inch|inches", "inch"},
      {"ft|foot|feet", "foot"},
      {"yd|yard|yards", "yard"},
      {"mi|mile|miles", "mile"},
      {"mph|miles per hour|miles an hour", "mile-per-hour"},
      {"kph|kmh|km/h|kilometers per hour|kilometres per hour|km per hour", "kilometer-per-hour"},
      {"mg|milligram|milligrams", "milligram"},
      {"g|gram|grams|grammes", "gram"},
      {"kg|kgs|kilo|kilos|kilogram|kilograms", "kilogram"},
      {"oz|ounce|ounces", "ounce"},
      {"lb|lbs", "pound"},
      // To the British it is as often money.
      {"pound|pounds", region == "GB" ? "" : "pound"},
      {"ml|milliliter|milliliters|millilitre|millilitres", "milliliter"},
      {"cl|centiliter|centiliters|centilitre|centilitres", "centiliter"},
      {"l|liter|liters|litre|litres", "liter"},
      {"tsp|teaspoon|teaspoons", "teaspoon"},
      {"tbsp|tablespoon|tablespoons", "tablespoon"},
      {"cup|cups", "cup"},
      {"fl oz|fluid ounce|fluid ounces", "fluid-ounce"},
      {"pint|pints", "pint"},
      {"quart|quarts", "quart"},
      {"gallon|gallons", "gallon"},
      {"watt|watts", "watt"},
      {"kw|kilowatt|kilowatts", "kilowatt"},
      {"kwh|kilowatt hours", "kilowatt-hour"},
      {"volt|volts", "volt"},
      {"kcal|calorie|calories", "kilocalorie"},
      {"mb|megabyte|megabytes", "megabyte"},
      {"gb|gigabyte|gigabytes", "gigabyte"},
      {"tb|terabyte|terabytes", "terabyte"},
      {"$|dollar|dollars|buck|bucks", dollars},
      {"usd|us dollars", "USD"},
      {"€|euro|euros|eur", "EUR"},
      {"£|quid|gbp|pounds sterling", "GBP"},
      {"yen|jpy", "JPY"},
      {"yuan", "CNY"},
  });
}

std::string dollars_of(const std::string& region) {
  constexpr std::array with_their_own = {"CA", "AU", "NZ", "SG", "HK"};
  return (std::ranges::count(with_their_own, region) > 0 ? region : "US") + 'D';
}

/// "oh", "double four", "forty two", "eight hundred".
Rule<std::string> english_spelled_digits(const NumberRules& numbers) {
  const Rule<int> group =
      first_of<int>({words<int>({{"oh|o", 0}}), between(numbers.whole, 0, 9999)});
  const Rule<int> digit = first_of<int>({between(digit_run<1>(), 0, 9), group});
  const Rule<double> single = words<double>({{"oh|zero", 0},
                                             {"one", 1},
                                             {"two", 2},
                                             {"three", 3},
                                             {"four", 4},
                                             {"five", 5},
                                             {"six", 6},
                                             {"seven", 7},
                                             {"eight", 8},
                                             {"nine", 9}});
  const auto add_noughts = with([](std::string& digits, bool) { digits += "00"; });
  const auto make_room = with([](std::string& digits, int times) { digits.resize(times); });
  const auto fill = with([](std::string& digits, int read) {
    std::ranges::fill(digits, static_cast<char>('0' + read));
    return read < 10;
  });
  return first_of<std::string>(
      {words<int>({{"double", 2}, {"triple|treble", 3}})[make_room] >> digit[fill],
       // "Eight hundred five five five" has no 805.
       between(single, 1, 9)[append_places] >> words("hundred")[add_noughts] >> &(single >> single),
       group[append_places]});
}

}  // namespace

Language english(const std::string& region) {
  const NumberRules numbers = english_numbers();
  const Rule<Duration> duration = memoized(english_duration(numbers));
  const std::string roughly = "about|around|approximately|exactly|roughly|just|";
  const Margins of_numbers = {
      word_set(roughly + "to|by|at|for|of|on|up|down|level|number|no.|#"),
      word_set("degree|degrees|°|times|step|steps|notch|notches|level|levels|points|people|more")};
  const Margins of_durations = {
      word_set(roughly + "for|to|by|of|in|at|on|from|with|after|within|over|the|a|an|another|extra|"
                         "additional|next"),
      word_set("more|long|longer|before|prior|early|earlier|sooner|later|after|ahead|beforehand|"
               "in advance|from now")};
  const Margins of_times = {
      word_set(roughly + "for|at|on|to|of|from|during|over|throughout|the|a|sometime|some time|"
                         "anytime|any time|in the|in|month of|all|all day|all of"),
      word_set("'s|sharp|ish|-ish|on the dot|or so")};
  return with_openers(with_unit_margins({
      .number = numbers.number.reader(),
      .ordinal = numbers.ordinal.reader(),
      .percent = numbers.percent.reader(),
      .duration = duration.reader(),
      .time_part = english_time_part(numbers, duration, region).reader(),
      .zone = english_zone().reader(),
      .spelled_digits = english_spelled_digits(numbers).reader(),
      .margins = {of_numbers,
                  {word_set("the|my|to|on|for"), word_set("one")},
                  {word_set(roughly + "to|by|at|for|of|up|down"), {}},
                  of_durations,
                  of_times,
                  {},
                  {word_set("number|no.|#"), {}}},
      .units_after = english_units(dollars_of(region), region),
      .units_before =
          word_map<std::string>({{"$", dollars_of(region)}, {"€", "EUR"}, {"£", "GBP"}}),
      .scales_of_money = word_map<double>({{"m", 1e6}, {"b", 1e9}}),
      .directions = word_map<Relation>(
          {{"before|prior|early|earlier|sooner|beforehand|in advance", Relation::before},
           {"later|after", Relation::after}}),
      .hours_of_occasions = word_map<int>(
          {{"wake me|wake us|wake up|wakes me|waking up|woken|wakeup|awake|get me up", 1},
           {"breakfast|sunrise", 5},
           {"dinner|supper|party|concert|recital|sunset", 9},
           {"go to bed|bedtime|bed time", 15}}),
      .clause_ends = word_set(",|;|.|?|!|and|then|but|also|so"),
      .lasting = word_set("for"),
      .time_joints = word_set(",|on|at|of|in|for|the|a|from|only|all|during|around|about|'s"),
      .until = word_set("to|until|till|til|through|thru|-|–"),
      .limits = word_set("until|till|til"),
      .starting = word_set("from"),
      .between = "between",
      .conjunction = "and",
  }));
}

}  // namespace espalier::values
