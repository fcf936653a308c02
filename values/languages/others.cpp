// The languages that have no grammar of their own here. All their words come from ICU.

#include "text/utterance.h"
#include "values/languages/spelled_numbers.h"
#include "values/rule.h"

namespace espalier::values {
namespace {

Rule<double> spelled(const std::shared_ptr<const Speller>& speller, bool ordinal) {
  const auto numbers = std::make_shared<const SpelledNumbers>(speller, ordinal);
  return Rule<double>(
      [numbers](std::string_view& text, double& value) { return numbers->read(text, value); });
}

/// What ICU writes for `number` between its words for `before` and for `after`.
std::string word_between(const Speller& speller, double number, std::optional<int> before,
                         int after) {
  if (speller.styles().empty()) {
    return {};
  }
  const std::string all = fold(speller.spell(number));
  const std::string first = before ? fold(speller.spell(*before)) : "";
  const std::string last = fold(speller.spell(after));
  if (!all.starts_with(first) || !all.ends_with(last) || all.size() < first.size() + last.size()) {
    return {};
  }
  return fold(all.substr(first.size(), all.size() - first.size() - last.size()));
}

}  // namespace

Language other_language(const std::string& tag) {
  const auto speller = std::make_shared<const Speller>(tag);
  const NumberSigns signs = NumberSigns::of(tag);
  const Rule<double> whole = spelled(speller, false);
  const Rule<double> written = digits(signs.decimal_mark);

  const Rule<std::string> places = +between(whole, 0, 999)[append_places];
  const Rule<bool> point = words(word_between(*speller, 7.5, 7, 5));
  const Rule<double> amount = written[keep] | (whole[keep] >> -(point >> places[add_decimals]));
  const Rule<double> number = with_sign(amount, word_between(*speller, -7, std::nullopt, 7));

  const Rule<double> ordinal =
      spelled(speller, true)[keep] |
      (digit_run<1, 9>()[keep] >> x3::no_skip[!x3::lit(' ')] >>
       words(join(signs.ordinal_endings, "|")) >> x3::no_skip[!x3::standard::digit]);
  const Rule<double> percent = (number[keep] >> words("%|" + join(signs.percent.after, "|"))) |
                               (words(join(signs.percent.before, "|")) >> number[keep]);

  Margins units;
  for (const NumberSigns::Unit& unit : {signs.percent, signs.degrees}) {
    units.before.insert(unit.before.begin(), unit.before.end());
    units.after.insert(unit.after.begin(), unit.after.end());
  }
  Language language{.number = number.reader(),
                    .ordinal = ordinal.reader(),
                    .percent = percent.reader(),
                    .margins = {units},
                    .conjunction = signs.conjunction};
  for (const auto& [name, unit] : signs.named_units) {
    for (const std::string& word : unit.before) {
      language.units_before.emplace(word, name);
    }
    for (const std::string& word : unit.after) {
      language.units_after.emplace(word, name);
    }
  }
  return with_unit_margins(std::move(language));
}

}  // namespace espalier::values
