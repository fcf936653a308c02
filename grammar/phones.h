#pragma once

#include <string>
#include <string_view>

namespace espalier {

/// Writes words roughly as they sound, with one byte for each phone. English goes by rules of
/// spelling, Chinese by pinyin, and any other language by its letters.
class Phones {
 public:
  /// `language` is a BCP 47 tag.
  explicit Phones(const std::string& language);

  /// Those of a folded text. Spaces, punctuation and digits leave nothing.
  std::string of(std::string_view folded) const;

  bool is_english() const { return rules_ == Rules::english; }
  bool is_pinyin() const { return rules_ == Rules::pinyin; }

  /// The consonants of `phones`, with one byte for all that are easily taken for each other.
  static std::string skeleton(std::string_view phones);

  /// An edit distance in tenths, in which a vowel, a kindred consonant or a swap of neighbours
  /// costs less than any other change. It gives up once that is over `limit`.
  static int distance(std::string_view a, std::string_view b, int limit);

  /// A `distance` looks at no more of either text.
  static constexpr std::size_t most = 48;

 private:
  enum class Rules { english, pinyin, letters };

  Rules rules_;
};

}  // namespace espalier
