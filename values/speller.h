#pragma once

#include <memory>
#include <string>
#include <vector>

namespace espalier {

/// Writes numbers as words, by ICU's rule-based formats. Threads may share one.
class Speller {
 public:
  /// One way of spelling, such as a language's feminine ordinals.
  struct Style {
    std::string name;
    bool ordinal = false;
  };

  /// `language` is a BCP 47 tag.
  explicit Speller(const std::string& language);
  ~Speller();

  /// All but those for years. Empty if ICU has no number words for the language.
  const std::vector<Style>& styles() const { return styles_; }

  /// Without soft hyphens. `style` is one of `styles`.
  std::string spell(double number, const std::string& style = counting) const;

  /// The style that every language has.
  static constexpr const char* counting = "%spellout-numbering";

 private:
  struct Format;

  std::unique_ptr<const Format> format_;
  std::vector<Style> styles_;
};

/// How a language writes what goes with numbers, as ICU knows it.
struct NumberSigns {
  /// Folded.
  std::string conjunction;
  char decimal_mark = '.';
  /// What follows the digits of an ordinal, such as "." or "e".
  std::vector<std::string> ordinal_endings;
  /// The words and signs that stand before and after a number for each of these.
  struct Unit {
    std::vector<std::string> before;
    std::vector<std::string> after;
  } percent, degrees;
  /// By CLDR's name, or a currency's ISO code.
  std::vector<std::pair<std::string, Unit>> named_units;

  static NumberSigns of(const std::string& language);
};

}  // namespace espalier
