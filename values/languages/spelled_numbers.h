#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

#include "values/speller.h"

namespace espalier::values {

/// Reads whole numbers in any language that ICU can spell.
///
/// ICU's own parser wants its exact hyphens, and is slow. So this one learns a language's pieces
/// from what ICU writes, adds up those that it finds, and has ICU spell the sum. Only words that
/// come back the same are a number, so it may miss one but never gives another.
class SpelledNumbers {
 public:
  SpelledNumbers(std::shared_ptr<const Speller> speller, bool ordinal);

  /// As a PrefixReader does. It takes the longest number that ends where a word does.
  bool read(std::string_view& text, double& value) const;

 private:
  struct Piece {
    double value = 0;
    /// Whether it multiplies the smaller pieces before it, as "thousand" does.
    bool scale = false;

    auto operator<=>(const Piece&) const = default;
  };

  // A key is a spelling without spaces and hyphens.
  std::string key_of(double number, const std::string& style) const;
  std::string as_within_a_number(double number, const std::string& style) const;
  void learn(double count, double scale, double rest, const std::string& style);
  /// What `key` adds up to, for each way of cutting it into pieces.
  std::set<double> sums_of(std::string_view key) const;
  void add_sums(std::string_view key, const std::vector<double>& terms, int& steps_left,
                std::set<double>& sums) const;
  /// Whether `key` begins with a piece, or is the beginning of one.
  bool can_begin(std::string_view key) const;
  bool spells(double number, std::string_view key) const;

  std::shared_ptr<const Speller> speller_;
  std::vector<std::string> styles_;
  std::map<std::string, std::set<Piece>, std::less<>> pieces_;
  /// Every spelling of 0 to 100, which needs no check.
  std::map<std::string, double, std::less<>> small_;
};

}  // namespace espalier::values
