#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "values/reader.h"

namespace espalier {

/// The forms in which an utterance's spans are compared with a list's entries, when no entry is
/// exactly what was said. Two texts match loosely if they share a key.
///
/// A key has no accents, spaces, punctuation or emoji, and has the word for "&". It keeps signs,
/// whatever stands between two digits, #, + and %. A text that has a number in words gets a second
/// key, with that number in digits.
class LooseKeys {
 public:
  LooseKeys(const Utterance& utterance, const SpokenNumbers& numbers, const ValueReader& reader);

  /// One or two. Each is good only for spans that cut no number.
  int count() const { return in_digits_.starts.empty() ? 1 : 2; }

  std::string_view key(int which, TokenSpan span) const {
    return (which == 0 ? as_said_ : in_digits_).of(span);
  }

  /// Whether `token` leaves nothing in a key, and so cannot be at the edge of a loose match.
  bool is_silent(int token) const { return key(0, {token, token}).empty(); }

  /// Those of a whole text. It has none if all its tokens are silent.
  static std::vector<std::string> of(const Utterance& text, const ValueReader& reader);

  /// Letters of the first token of the text `folded`, with which its first key begins. There may be
  /// none.
  static std::string first_letters(std::string_view folded);

  /// Whether the first key of the whole utterance has `letters` anywhere.
  bool contain(std::string_view letters) const {
    return as_said_.text.find(letters) != std::string::npos;
  }

 private:
  struct Key {
    std::string text;
    /// The byte at which each token's part starts, and then the size.
    std::vector<int> starts;

    std::string_view of(TokenSpan span) const {
      return std::string_view(text).substr(starts[span.first],
                                           starts[span.last + 1] - starts[span.first]);
    }
  };

  void write_in_digits(const Utterance& utterance, const SpokenNumbers& numbers);

  Key as_said_;
  Key in_digits_;
};

}  // namespace espalier
