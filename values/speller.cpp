#include "values/speller.h"

#include <unicode/currunit.h>
#include <unicode/dcfmtsym.h>
#include <unicode/listformatter.h>
#include <unicode/numberformatter.h>
#include <unicode/rbnf.h>
#include <unicode/ures.h>
#include <algorithm>
#include <string_view>

#include "io/icu_status.h"
#include "io/unicode.h"
#include "text/utterance.h"

namespace espalier {
namespace {

icu::Locale locale_of(const std::string& language) {
  return icu::Locale::createCanonical(language.c_str());
}

/// For a language that it lacks, ICU would spell in the machine's own.
bool has_number_words(const icu::Locale& locale) {
  IcuStatus status;
  const icu::LocalUResourceBundlePointer rules(ures_open("ICUDATA-rbnf", locale.getName(), status));
  return status.isSuccess() && status.get() != U_USING_DEFAULT_WARNING;
}

std::string bytes_of(const icu::UnicodeString& text) {
  std::string bytes;
  return text.toUTF8String(bytes);
}

/// Adds what stands to either side of the digits in `written`.
void add_sides(const icu::UnicodeString& written, NumberSigns::Unit& unit) {
  const std::string text = fold(bytes_of(written));
  constexpr const char* digits = "0123456789";
  const std::size_t first = text.find_first_of(digits);
  const auto add = [](std::string_view side, std::vector<std::string>& sides) {
    if (!trim(side).empty() && std::ranges::count(sides, trim(side)) == 0) {
      sides.emplace_back(trim(side));
    }
  };
  if (first != std::string::npos) {
    add(std::string_view(text).substr(0, first), unit.before);
    add(std::string_view(text).substr(text.find_last_of(digits) + 1), unit.after);
  }
}

/// Between them, these take every plural form.
constexpr int sample_counts[] = {1, 2, 3, 5, 11, 21, 100};

NumberSigns::Unit signs_of(std::initializer_list<icu::MeasureUnit> units,
                           const icu::Locale& locale) {
  NumberSigns::Unit signs;
  IcuStatus status;
  for (const icu::MeasureUnit& unit : units) {
    for (const UNumberUnitWidth width : {UNUM_UNIT_WIDTH_FULL_NAME, UNUM_UNIT_WIDTH_SHORT}) {
      const auto format =
          icu::number::NumberFormatter::withLocale(locale).unit(unit).unitWidth(width);
      for (const int count : sample_counts) {
        add_sides(format.formatInt(count, status).toString(status), signs);
      }
    }
  }
  status.assertSuccess();
  return signs;
}

std::vector<std::pair<std::string, NumberSigns::Unit>> named_units_of(const icu::Locale& locale) {
  std::vector<std::pair<std::string, NumberSigns::Unit>> all;
  IcuStatus status;
  for (const char* name : {"percent", "celsius", "fahrenheit", "millimeter", "centimeter", "meter",
                           "kilometer", "mile", "kilometer-per-hour", "gram", "kilogram",
                           "milliliter", "liter", "watt", "kilowatt"}) {
    all.emplace_back(name, signs_of({icu::MeasureUnit::forIdentifier(name, status)}, locale));
  }
  for (const char* code : {"EUR", "USD", "GBP", "CHF"}) {
    all.emplace_back(code, signs_of({icu::CurrencyUnit(code, status)}, locale));
  }
  status.assertSuccess();
  return all;
}

}  // namespace

struct Speller::Format : icu::RuleBasedNumberFormat {
  using RuleBasedNumberFormat::RuleBasedNumberFormat;
};

Speller::Speller(const std::string& language) {
  IcuStatus status;
  const icu::Locale locale = locale_of(language);
  format_ = std::make_unique<Format>(icu::URBNF_SPELLOUT, locale, status);
  status.assertSuccess();
  const bool known = has_number_words(locale);
  for (int index = 0; known && index < format_->getNumberOfRuleSetNames(); ++index) {
    const std::string name = bytes_of(format_->getRuleSetName(index));
    if (name.find("year") == std::string::npos) {
      styles_.push_back({name, name.find("ordinal") != std::string::npos});
    }
  }
}

Speller::~Speller() = default;

std::string Speller::spell(double number, const std::string& style) const {
  IcuStatus status;
  icu::UnicodeString words;
  icu::FieldPosition unused;
  format_->format(number, icu::UnicodeString::fromUTF8(style), words, unused, status);
  status.assertSuccess();
  return bytes_of(words.findAndReplace(u"\u00AD", u""));
}

NumberSigns NumberSigns::of(const std::string& language) {
  // In Latin digits, whichever the language prefers.
  const icu::Locale locale = locale_of(language + "@numbers=latn");
  IcuStatus status;
  const std::unique_ptr<icu::ListFormatter> lists(
      icu::ListFormatter::createInstance(locale, status));
  const icu::DecimalFormatSymbols symbols(locale, status);
  const icu::RuleBasedNumberFormat ordinals(icu::URBNF_ORDINAL, locale, status);
  status.assertSuccess();

  const icu::UnicodeString pair[] = {u"", u""};
  icu::UnicodeString between;
  Unit endings;
  for (int style = 0; style < ordinals.getNumberOfRuleSetNames(); ++style) {
    for (const int count : sample_counts) {
      icu::UnicodeString written;
      icu::FieldPosition unused;
      add_sides(ordinals.format(count, ordinals.getRuleSetName(style), written, unused, status),
                endings);
    }
  }
  const bool comma = symbols.getSymbol(icu::DecimalFormatSymbols::kDecimalSeparatorSymbol) == u",";
  using icu::MeasureUnit;
  return {
      fold(bytes_of(lists->format(pair, 2, between, status))),
      comma ? ',' : '.',
      endings.after,
      signs_of({MeasureUnit::getPercent()}, locale),
      signs_of({MeasureUnit::getDegree(), MeasureUnit::getCelsius(), MeasureUnit::getFahrenheit()},
               locale),
      named_units_of(locale)};
}

}  // namespace espalier
