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
/// #, + and %, and whatever stands between two digits, though any gap there is as good as another.
/// A text that has a number in words gets a second key, with that number in digits. Two such
/// numbers in a row are said without their gap, so it then gets a third that has it.
class LooseKeys {
 public:
  LooseKeys(const Utterance& utterance, const SpokenNumbers& numbers, const ValueReader& reader);

  /// One to three. Each is good only for spans that cut no number.
  int count() const { return 1 + static_cast<int>(in_digits_.size()); }

  std::string_view key(int which, TokenSpan span) const {
    return (which == 0 ? as_said_ : in_digits_[which - 1]).of(span);
  }

  /// Whether `token` leaves nothing in a key, and so cannot be at the edge of a loose match.
  bool is_silent(int token) const { return key(0, {token, token}).empty(); }

  /// Those of a whole text. It has none if all its tokens are silent.
  static std::vector<std::string> of(const Utterance& text, const ValueReader& reader);

  /// Letters of the first token of the text `folded`, with which its first key begins. There may be
  /// none.
  static std::string first_letters(std::string_view folded);

  /// The letters of `folded` as a key has them.
  static std::string without_accents(std::string_view folded);

  /// Whether the first key of the whole utterance has `letters` anywhere.
  bool contain(std::string_view letters) const {
    return as_said_.text.find(letters) != std::string::npos;
  }

 private:
  /// It stands for one between two digits, and goes with the second.
  static constexpr char gap = ' ';

  struct Key {
    std::string text;
    /// The byte at which each token's part starts, and then the size.
    std::vector<int> starts;

    std::string_view of(TokenSpan span) const {
      const std::string_view all = std::string_view(text).substr(
          starts[span.first], starts[span.last + 1] - starts[span.first]);
      return all.substr(all.starts_with(gap) ? 1 : 0);
    }
  };

  /// It has no `starts` if no number is in words.
  Key in_digits(const Utterance& utterance, const SpokenNumbers& numbers, bool with_gaps) const;

  Key as_said_;
  std::vector<Key> in_digits_;
};

}  // namespace espalier
