#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "espalier/error.h"
#include "espalier/frame.h"

namespace espalier {

/// Stored in every model. It must change whenever any text would be cut or folded otherwise.
inline constexpr int tokenizer_version = 1;

/// A run of tokens, both ends included.
struct TokenSpan {
  int first = 0;
  int last = 0;

  auto operator<=>(const TokenSpan&) const = default;
};

/// One Han character, a run of letters, a run of digits, or one other grapheme.
struct Token {
  /// Code points of the original text.
  Offsets offsets;
  /// Bytes of the original text.
  Offsets bytes;
  /// Bytes of the folded text.
  Offsets folded;
  /// Whether white space, or the start of the text, comes before it.
  bool after_space = false;
};

/// A text, its folded form, and its tokens, each of which knows its place in both.
///
/// Folding is NFKC with case folding, straight quotes, and one space for any run of white space.
/// It goes grapheme by grapheme, so that no token ends inside a character of the original.
class Utterance {
 public:
  /// Throws InputError if `text` is not UTF-8.
  explicit Utterance(std::string text);

  const std::string& text() const { return text_; }
  const std::string& folded() const { return folded_; }
  const std::vector<Token>& tokens() const { return tokens_; }
  int size() const { return static_cast<int>(tokens_.size()); }

  std::string_view text(TokenSpan span) const;
  std::string_view folded(TokenSpan span) const;
  Offsets offsets(TokenSpan span) const;

  /// The tokens that overlap the code points `offsets`, if any do.
  std::optional<TokenSpan> covering(Offsets offsets) const;

  /// The tokens that overlap each place where `folded_text` occurs, left to right.
  std::vector<TokenSpan> occurrences(std::string_view folded_text) const;

 private:
  std::string text_;
  std::string folded_;
  std::vector<Token> tokens_;
};

/// Throws InputError if `text` is past the limit on an utterance's bytes.
void check_length(std::string_view text);

/// `text` as a model may see it. Throws InputError if it is past the limit on bytes or on tokens.
Utterance within_limits(const std::string& text);

/// The form in which texts are compared. Throws InputError if `text` is not UTF-8.
std::string fold(std::string_view text);

}  // namespace espalier
