#include "values/languages/numbers.h"
#include "values/speller.h"

namespace espalier::values {
namespace {

/// ICU's characters for Chinese: everyday and financial, simplified and traditional.
class ChineseWords {
 public:
  /// The last character of each spelling of `number`, with a | between them.
  std::string of(double number) const {
    constexpr std::size_t character_bytes = 3;
    std::string all;
    for (const Speller* speller : {&simplified_, &traditional_}) {
      for (const Speller::Style& style : speller->styles()) {
        if (style.name.find("cardinal") != std::string::npos || style.name == Speller::counting) {
          const std::string spelt = speller->spell(number, style.name);
          all += spelt.substr(spelt.size() - character_bytes) + '|';
        }
      }
    }
    all.pop_back();
    return all;
  }

 private:
  Speller simplified_{"zh"};
  Speller traditional_{"zh-Hant"};
};

/// `lower`, perhaps times a scale and with a smaller rest. A last digit that follows the scale
/// directly stands for the next one down: 一百五 is 150, and 一百零五 is 105.
Rule<double> chinese_scaled(const Rule<double>& lower, const Rule<double>& scale, double size,
                            const Rule<bool>& zero) {
  const auto smaller = [size](bool after_zero) {
    return with([=](double& value, double read) {
      value = read < 10 && !after_zero ? read * size / 10 : read;
      return read > 0 && read < size;
    });
  };
  const Rule<double> rest = ((zero >> lower[smaller(true)]) | lower[smaller(false)]) >> !scale;
  return lower[keep] >> -(!(scale >> scale) >> scale[multiply] >> -rest[add]);
}

}  // namespace

NumberRules chinese_numbers() {
  const ChineseWords spelt;
  WordTable<double> one_to_nine = {{"两|兩|俩|倆", 2}};
  for (int digit = 1; digit <= 9; ++digit) {
    one_to_nine.emplace_back(spelt.of(digit), digit);
  }
  const Rule<double> digit = words(one_to_nine);
  const Rule<bool> zero = words(spelt.of(0));
  const Rule<double> place = digit[keep] | zero;
  const Rule<double> ten = words<double>({{spelt.of(10), 10}});

  Rule<double> whole = first_of<double>({
      ten[keep] >> -digit[add],
      digit[keep] >> -(ten[multiply] >> -digit[add]),
      digits('.'),
  });
  WordTable<double> scales;
  for (const double size : {1e2, 1e3, 1e4, 1e8}) {
    scales.emplace_back(spelt.of(size) + (size == 1e8 ? "|万万|萬萬" : ""), size);
    whole = chinese_scaled(whole, words<double>({scales.back()}), size, zero);
  }
  whole = Rule<double>(whole[keep] | zero);

  // In 八点五十 and 八点五分, the 点 is the hour's.
  const Rule<std::string> places =
      +place[append_places] >> !(ten | (words("分|刻") >> !words("钟|鐘")));
  const Rule<double> decimal =
      whole[keep] >> -(words("点|點") >> places[add_decimals] >> -words(scales)[multiply]);

  const auto over = with([](double& below, double above) {
    const bool defined = below != 0;
    below = above / below;
    return defined;
  });
  const Rule<double> fraction = whole[keep] >> words("分之") >> whole[over];
  const Rule<double> more = words<double>({{"k", 1e3}});
  const Rule<double> amount = first_of<double>({
      fraction,
      decimal[keep] >>
          -((words("又") >> fraction[add]) | fraction_in_digits()[add] | more[multiply]),
  });
  const Rule<double> number = with_sign(amount, "负|負|零下");

  const Rule<double> parts_in =
      words<double>({{spelt.of(1e2), 1}, {spelt.of(1e3), 0.1}, {spelt.of(1e4), 0.01}});
  const auto times_ten = with([](double& value, double tenths) { value = 10 * tenths; });
  const Rule<double> percent = first_of<double>({
      words<double>({{"百分之百|百分百", 100}, {"对折|對折", 50}}),
      with_sign(parts_in[keep] >> words("分之") >> decimal[multiply] >> -more[multiply], "负|負"),
      number[keep] >> words("%|个百分点|個百分點"),
      digit[times_ten] >> digit[add] >> words("折"),
      decimal[with([](double& value, double tenths) {
        value = 10 * tenths;
        return tenths > 0 && tenths <= 10;
      })] >>
          words("成|折"),
  });
  return {whole, amount, number, words("第") >> between(whole, 1, 1'000'000'000)[keep], percent};
}

}  // namespace espalier::values
