#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "espalier/frame.h"

namespace espalier {

/// What a reader sees as one character.
struct Grapheme {
  enum class Kind {
    letter,
    digit,
    single,  ///< Always a token of its own: Han characters, punctuation, symbols, emoji.
    /// Of a script whose words are not set apart, or take their particles without a space: kana,
    /// Thai, Lao, Khmer, Burmese and Hangul.
    syllable,
    space,
    invisible,  ///< Folds to nothing, as a zero-width space or a soft hyphen does.
  };

  Kind kind = Kind::space;
  Offsets offsets;
  Offsets bytes;
  std::string folded;
  /// Whether it is Han or kana, beside which a space means nothing.
  bool unspaced = false;
};

/// Walks well-formed UTF-8, folding and classifying each grapheme.
class GraphemeReader {
 public:
  explicit GraphemeReader(std::string_view text);

  /// The next grapheme, valid until the next call, or null at the end.
  const Grapheme* next();

 private:
  std::string_view text_;
  /// The byte at which each grapheme ends. Empty where every code point is one.
  std::vector<int> ends_;
  std::size_t count_ = 0;
  Grapheme current_;
};

}  // namespace espalier
