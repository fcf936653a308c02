#include <gmock/gmock.h>

#include "espalier/values.h"
#include "support/errors.h"
#include "support/random_cases.h"
#include "values/reader.h"
#include "values/speller.h"

namespace espalier::test {
namespace {

/// Each text, and its value or none.
using Amounts = std::vector<std::pair<std::string, std::optional<double>>>;
constexpr std::nullopt_t unread = std::nullopt;

void expect_amounts(ValueType type, const std::string& language, const Amounts& amounts) {
  for (const auto& [text, expected] : amounts) {
    const std::optional<Resolved> found = resolve(text, type, language);
    EXPECT_EQ(found ? std::optional(found->value) : std::nullopt, expected) << text;
  }
}

TEST(Numbers, KeepTheUnitThatWasSaid) {
  for (const auto& [text, unit] : {std::pair{"2 km", "kilometer"},
                                   {"2 miles", "mile"},
                                   {"250ml", "milliliter"},
                                   {"70 degrees fahrenheit", "fahrenheit"},
                                   {"$5", "USD"},
                                   {"22 degrees", ""}}) {
    EXPECT_EQ(resolve(text, ValueType::number).value_or(Resolved{.unit = "?"}).unit, unit) << text;
  }
}

TEST(Numbers, AreReadWithTheirSignsAndAsEachLanguageWritesThem) {
  expect_amounts(
      ValueType::number, "en",
      {{"to - 5", -5}, {"minus 5 below zero", -5}, {"$2m", 2e6}, {"5m dollars", 5e6}, {"2m", 2}});
  expect_amounts(ValueType::number, "nl", {{"1000.000", 1e6}});
  expect_amounts(ValueType::number, "es", {{"dieciseis", 16}});
  expect_amounts(ValueType::number, "fr", {{"quatre-vingt", 80}});
  expect_amounts(ValueType::number, "de-CH", {{"10'000", 1e4}});
  expect_amounts(ValueType::integer, "en", {{"a dozen", 12}, {"two and a half", unread}});
}

TEST(Digits, AreACodeInAnyGrouping) {
  for (const auto& [text, digits] : {std::pair{"0042", "0042"},
                                     {"oh oh four two", "0042"},
                                     {"double oh seven", "007"},
                                     {"forty two seventeen", "4217"},
                                     {"(555) 123-4567", "5551234567"},
                                     {"+44 20 7946 0958", "+442079460958"},
                                     {"4111 1111 1111 1111", "4111111111111111"},
                                     {"one eight hundred five five five", "1800555"},
                                     {"12 hundred", "1200"},
                                     {"+44 (0)20 7946 0958", "+442079460958"},
                                     {"5.5", ""},
                                     {"oh", ""}}) {
    EXPECT_EQ(resolve(text, ValueType::digits).value_or(Resolved()).digits, digits) << text;
  }
}

TEST(Numbers, AreReadAsEnglishSpeakersSayThem) {
  expect_amounts(ValueType::number, "en",
                 {{"twenty five", 25},
                  {"Twenty-Five", 25},
                  {"a hundred and five", 105},
                  {"twenty five hundred", 2500},
                  {"one hundred thousand", 1e5},
                  {"two million three thousand and one", 2003001},
                  {"twenty point five", 20.5},
                  {"zero point oh five", 0.05},
                  {"20 and a half", 20.5},
                  {"twenty two and a half", 22.5},
                  {"three quarters", 0.75},
                  {"2½", 2.5},
                  {"2 1/4", 2.25},
                  {"minus five", -5},
                  {"−5", -5},
                  {"1,200.5", 1200.5},
                  {"21,5", 21.5},
                  {"２１", 21},
                  {"1.1 million", 1.1e6},
                  {"22 degrees", 22},
                  {"to 22°C", 22},
                  {"$50", 50},
                  {"five degrees below zero", -5},
                  {"1 000", 1000}});
}

TEST(Numbers, AreNotGuessed) {
  expect_amounts(ValueType::number, "en",
                 {{"", unread},
                  {"half", unread},
                  {"one twenty", unread},
                  {"six forty five", unread},
                  {"1.2.3", unread},
                  {"7:30", unread},
                  {"3-5", unread},
                  {"1/0", unread},
                  {"twenty first", unread},
                  {"dh8", unread},
                  {"10²", unread},
                  {"1.0e999", unread},
                  {"4111111111111111", unread},
                  {"one hundred two hundred", unread},
                  {"a billion and a quarter million", unread}});
}

TEST(Numbers, OrdinalsAndPercentagesAreTypesOfTheirOwn) {
  expect_amounts(ValueType::ordinal, "en",
                 {{"the third", 3},
                  {"22nd", 22},
                  {"twenty-first", 21},
                  {"two hundred and tenth", 210},
                  {"three", unread},
                  {"ten second", unread}});
  expect_amounts(ValueType::percent, "en",
                 {{"eighty five per cent", 85}, {"by 2.5%", 2.5}, {"eighty", unread}});
}

TEST(Numbers, AreReadInChinese) {
  expect_amounts(ValueType::number, "zh-CN",
                 {{"二十六", 26},
                  {"十五度", 15},
                  {"两千零八", 2008},
                  {"一百五", 150},
                  {"一百零五", 105},
                  {"叁佰贰拾", 320},
                  {"3万2千", 32000},
                  {"二十 二 点 五", 22.5},
                  {"零下五", -5},
                  {"四分之三", 0.75},
                  {"三四", unread},
                  {"百度", unread}});
  expect_amounts(ValueType::ordinal, "zh", {{"第十二", 12}, {"第3首", 3}});
  expect_amounts(ValueType::percent, "zh", {{"百分之三十", 30}, {"八成", 80}, {"50%", 50}});
}

TEST(Numbers, AreReadInOtherLanguages) {
  expect_amounts(ValueType::number, "de",
                 {{"einundzwanzig", 21},
                  {"hundertfünf", 105},
                  {"zweitausenddreihundertzwölf", 2312},
                  {"zwanzig Komma fünf", 20.5},
                  {"minus drei", -3},
                  {"1.500", 1500},
                  {"1,5", 1.5},
                  {"22 Grad", 22},
                  {"12 500", 12500},
                  {"einschalten", unread},
                  {"twenty", unread}});
  expect_amounts(ValueType::ordinal, "de", {{"dritte", 3}, {"3.", 3}});
  expect_amounts(ValueType::percent, "de", {{"fünfzig Prozent", 50}});
  expect_amounts(ValueType::number, "fr", {{"quatre vingt dix-sept", 97}, {"deux cents", 200}});
  expect_amounts(ValueType::number, "es", {{"ciento treinta y una", 131}, {"quinientos", 500}});
  expect_amounts(ValueType::number, "ru", {{"две тысячи сорок", 2040}});
  expect_amounts(ValueType::number, "ja", {{"三百二十一", 321}});
  expect_amounts(ValueType::number, "ar", {{"٢٥", 25}});
  // ICU has no words for this one.
  expect_amounts(ValueType::number, "zu", {{"25", 25}, {"twenty", unread}});
}

TEST(Numbers, ComeBackFromWhatIcuSpells) {
  RandomCases cases(1);
  for (const char* language :
       {"en", "zh", "de", "fr", "es", "it", "pt", "nl", "sv", "da", "pl", "cs", "ru", "uk",
        "el", "tr", "hu", "ro", "he", "ar", "fa", "hi", "th", "vi", "id", "ja", "ko"}) {
    const Speller speller(language);
    for (int trial = 0; trial < 160; ++trial) {
      const int number = trial <= 100 ? trial : cases.below(trial < 130 ? 1000 : 1'000'000);
      expect_amounts(ValueType::number, language, {{speller.spell(number), number}});
    }
  }
}

TEST(Numbers, AreFoundOnlyWhole) {
  const auto found_in = [](const std::string& text) {
    const ValueReader& reader = ValueReader::of("en");
    const Utterance utterance(text);
    std::set<double> all;
    reader.find(ValueType::number, utterance, reader.numbers(utterance),
                [&](TokenSpan, double value) { all.insert(value); });
    return all;
  };
  EXPECT_THAT(found_in("volume twenty five and fan 3.5"), testing::ElementsAre(3.5, 25));
  EXPECT_THAT(found_in("volume twenty 5"), testing::IsEmpty());
  EXPECT_THAT(found_in("rows 3-5"), testing::ElementsAre(3, 5));
  EXPECT_THAT(found_in("two five minute timers"), testing::ElementsAre(2, 5));
  EXPECT_THAT(found_in("two twelve-inch pies and one twenty ounce tea"),
              testing::ElementsAre(1, 2, 12, 20));
  for (const char* whole : {"one twenty ounces now", "one eighty celsius now", "one ten km away"}) {
    EXPECT_THAT(found_in(whole), testing::IsEmpty()) << whole;
  }
  EXPECT_THAT(found_in("at six forty five or 6:45 on the twenty first"), testing::IsEmpty());
}

TEST(Durations, AreSeconds) {
  expect_amounts(ValueType::duration, "en",
                 {{"for 10 minutes", 600},
                  {"an hour and a half", 5400},
                  {"one and a half hours", 5400},
                  {"half an hour", 1800},
                  {"three quarters of an hour", 2700},
                  {"a thirty second", 30},
                  {"2 hours, 5 minutes and 1 second", 7501},
                  {"one hour thirty", 5400},
                  {"1h30m", 5400},
                  {"two minutes thirty", 150},
                  {"1.1 hours", 3960},
                  {"5 more mins", 300},
                  {"a month", 30 * 86400},
                  {"2 years", 730 * 86400},
                  {"ten", unread},
                  {"a few minutes", unread},
                  {"5 minutes and 10 minutes", unread}});
  expect_amounts(ValueType::duration, "zh",
                 {{"一个半小时", 5400},
                  {"半小时", 1800},
                  {"两分半钟", 150},
                  {"一刻钟", 900},
                  {"1小时20分", 4800},
                  {"三个月", 90 * 86400},
                  {"三月", unread},
                  {"2026年", unread}});
}

TEST(Durations, AreRefusedInALanguageThatLacksThem) {
  EXPECT_THAT([] { resolve("eine Stunde", ValueType::duration, "de"); },
              refuses<Error>("@duration", "English and Chinese", "\"de\""));
  EXPECT_THAT([] { resolve("5", ValueType::number, "english"); }, refuses<Error>("no language"));
}

}  // namespace
}  // namespace espalier::test
