#include <cmath>

#include "values/languages/numbers.h"
#include "values/speller.h"

namespace espalier::values {
namespace {

constexpr double english_scales[] = {1e2, 1e3, 1e6, 1e9, 1e12};

/// ICU's words for English.
class EnglishWords {
 public:
  /// The last word of each of `first`, `first + stride`, and so on up to `last`.
  WordTable<double> table(double first, double last, double stride, bool ordinal = false) const {
    WordTable<double> all;
    for (int index = 0; first + (index * stride) <= last; ++index) {
      const double number = first + (index * stride);
      all.emplace_back(word_for(number, ordinal), number);
    }
    return all;
  }

  std::string word_for(double number, bool ordinal = false) const {
    const std::string all =
        speller_.spell(number, ordinal ? "%spellout-ordinal" : Speller::counting);
    return all.substr(all.rfind(' ') + 1);
  }

 private:
  Speller speller_{"en"};
};

WordTable<double> joined(WordTable<double> table, const WordTable<double>& more) {
  table.insert(table.end(), more.begin(), more.end());
  return table;
}

/// `first`, perhaps times `scale` and with a smaller `rest`: "two hundred and five".
Rule<double> scaled(const Rule<double>& first, const Rule<double>& scale, const Rule<double>& rest,
                    double size) {
  const Rule<double> smaller = -words("and") >> rest[with([size](double& value, double read) {
    value = read;
    return read > 0 && read < size;
  })] >> !scale >> !words("quarters|thirds|halves");
  return first[keep] >> -(-x3::lit('-') >> scale[multiply] >> -(-x3::lit('-') >> smaller[add]));
}

Rule<double> english_whole(const EnglishWords& spelt, const Rule<double>& any_scale) {
  const Rule<double> units = words(spelt.table(1, 9, 1));
  const Rule<double> small = words(joined(spelt.table(0, 19, 1), {{"nought", 0}}));
  const Rule<double> tens = words(spelt.table(20, 90, 10));
  Rule<double> rest = small[keep] | (tens[keep] >> -(-x3::lit('-') >> units[add]));
  // Only at the very start may "one" be "a", or be left out.
  Rule<double> first = rest[keep] | (-words("a") >> &any_scale >> x3::attr(1.0)[keep]);
  for (const double size : english_scales) {
    const Rule<double> scale = words<double>({{spelt.word_for(size), size}});
    first = scaled(first, scale, rest, size);
    rest = scaled(rest, scale, rest, size);
  }
  return first_of<double>({&x3::standard::alpha >> first[keep]});
}

/// "a half", "two thirds". With `a_for_one`, also "a third", which is otherwise an ordinal.
Rule<double> english_fraction(const EnglishWords& spelt, const Rule<double>& whole,
                              bool a_for_one) {
  WordTable<double> singular =
      joined(spelt.table(3, 19, 1, true),
             {{"half", 2}, {"quarter", 4}, {"hundredth", 100}, {"thousandth", 1000}});
  WordTable<double> plural = singular;
  for (auto& [word, count] : plural) {
    word = word == "half" ? "halve" : word;
    word += 's';
  }
  const auto divide = with([](double& value, double read) { value /= read; });
  const auto into_less_than_one =
      with([](double& value, double read) { return (value /= read) < 1; });
  const Rule<double> any_whole = first_of<double>({digit_run<1, 2>(), whole});
  const auto one = x3::attr(1.0)[keep];
  const Rule<double> after_a =
      words(a_for_one ? singular : WordTable<double>{{"half", 2}, {"quarter", 4}});
  return first_of<double>({
      words("a|an") >> one >> after_a[divide],
      // "One twenty over eighty" is two numbers.
      between(any_whole, 1, 9)[keep] >> words("over") >>
          between(any_whole, 2, 99)[into_less_than_one],
      !words("one hundredth|one thousandth") >> words("one") >> one >> -x3::lit('-') >>
          words(singular)[divide],
      between(whole, 2, 99)[keep] >> -x3::lit('-') >> words(plural)[divide],
  });
}

/// What follows a decimal point: "point oh five", "point twenty five", "point 5".
Rule<double> english_decimals(const EnglishWords& spelt, const Rule<double>& whole) {
  const Rule<double> place = words(joined(spelt.table(0, 9, 1), {{"oh|o|nought", 0}}));
  const Rule<std::string> places =
      +place[append_places] | between(whole, 10, 99)[append_places] |
      x3::lexeme[+x3::standard::digit[with([](std::string& all, char read) { all += read; })]];
  return words("point") >> places[add_decimals];
}

Rule<double> english_ordinal(const EnglishWords& spelt, const Rule<double>& whole) {
  WordTable<double> table = joined(spelt.table(1, 19, 1, true), spelt.table(20, 90, 10, true));
  table.insert(table.end(), {{"nineth", 9}, {"twelveth", 12}});
  const Rule<double> last_word = words(table);
  WordTable<double> scales;
  for (const double size : english_scales) {
    scales.emplace_back(spelt.word_for(size, true), size);
  }
  // The last word takes the place of the noughts: "twenty first", "two hundred and tenth".
  const auto fill_in = with([](double& value, double last) {
    const bool has_room =
        value >= 20 && std::fmod(value, last < 10 ? 10 : 100) == 0 && std::fmod(value, 100) != 10;
    value += last;
    return has_room;
  });
  return first_of<double>({
      last_word,
      words(scales),
      digit_run<1, 9>()[keep] >> x3::no_skip[&x3::standard::alpha] >> words("st|nd|rd|th"),
      whole[keep] >> -(x3::lit('-') | words("and")) >> last_word[fill_in],
      whole[keep] >> words(scales)[multiply],
  });
}

}  // namespace

NumberRules english_numbers() {
  const EnglishWords spelt;
  WordTable<double> scales = {{"dozen|dozens", 12}, {"lakh|lakhs", 1e5}, {"crore|crores", 1e7}};
  for (const double size : english_scales) {
    scales.emplace_back(spelt.word_for(size), size);
  }
  const Rule<double> scale = words(scales);
  const Rule<double> whole = english_whole(spelt, scale);
  const Rule<double> written = digits('.');
  const Rule<double> decimals = english_decimals(spelt, whole);

  const Rule<double> part =
      first_of<double>({decimals, fraction_in_digits(),
                        words("and") >> (english_fraction(spelt, whole, true)[keep] |
                                         words<double>({{"half", 0.5}})[keep])});
  const Rule<double> thousands = x3::no_skip[&x3::standard::alpha] >>
                                 words<double>({{"k", 1e3}, {"mil|mn", 1e6}, {"bn", 1e9}})[keep];
  const Rule<double> millions = words<double>({{"m", 1e6}})[keep] >>
                                &words("dollars|euros|pounds|people|users|views|followers");
  // "Five and a half million", but not "a billion and a quarter million".
  const auto scale_up = with([](double& value, double size) {
    const bool fits = value < 1000;
    value *= fits ? size : 1;
    return fits;
  });
  const Rule<double> amount = memoized(first_of<double>({
      english_fraction(spelt, whole, false),
      written[keep] >> -part[add] >> -(scale[multiply] | thousands[multiply] | millions[multiply]),
      whole[keep] >> -part[add] >> (scale[scale_up] | !scale),
      decimals,
  }));
  const auto below_zero = words("below zero|degrees below zero|degree below zero")[with(
      [](double& value, bool) { value = -std::abs(value); })];
  const Rule<double> number =
      first_of<double>({with_sign(amount, "minus|negative")[keep] >> -below_zero});
  return {whole, amount, number, english_ordinal(spelt, whole),
          number[keep] >> -x3::lit('-') >> words("%|percent|per cent|percents|pct")};
}

}  // namespace espalier::values
