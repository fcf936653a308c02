#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "espalier/error.h"
#include "espalier/frame.h"

namespace espalier {

/// How a text is cut and folded. Every model stores its own, so a change needs a new version. Only
/// this folder tells them apart.
enum class TokenizerVersion {
  /// A run of letters is one token, in any script but Han.
  first = 1,
  /// Each `Grapheme::Kind::syllable` is a token, and spaces beside Han and kana mean nothing.
  second = 2,
  latest = second,
};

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
  /// Whether it continues a code such as "dh8", so that no span has an edge before it.
  bool glued = false;
};

/// A text, its folded form, and its tokens, each of which knows its place in both.
///
/// Folding is NFKC with case folding, straight quotes, and one space for any run of white space.
/// It goes grapheme by grapheme, so that no token ends inside a character of the original.
class Utterance {
 public:
  /// Throws InputError if `text` is not UTF-8.
  explicit Utterance(std::string text, TokenizerVersion version = TokenizerVersion::latest);

  const std::string& text() const { return text_; }
  const std::string& folded() const { return folded_; }
  const std::vector<Token>& tokens() const { return tokens_; }
  int size() const { return static_cast<int>(tokens_.size()); }

  std::string_view text(TokenSpan span) const;
  std::string_view folded(TokenSpan span) const {
    return {folded_.data() + tokens_[span.first].folded.start,
            folded_.data() + tokens_[span.last].folded.end};
  }
  Offsets offsets(TokenSpan span) const;

  /// The words of `span` as a slot's value: without the spaces that mean nothing.
  std::string value(TokenSpan span) const;

  /// Another `text`, cut and folded by the same rules as this one.
  Utterance alike(std::string_view text) const { return Utterance(std::string(text), version_); }

  /// The tokens of `span`, as an utterance of their own.
  Utterance part(TokenSpan span) const;

  /// The tokens that overlap the code points `offsets`, if any do.
  std::optional<TokenSpan> covering(Offsets offsets) const;

  /// Whether neither edge of `span` is inside a code.
  bool can_span(TokenSpan span) const {
    return !tokens_[span.first].glued && (span.last + 1 == size() || !tokens_[span.last + 1].glued);
  }

  /// The tokens that overlap each place where `folded_text` occurs, left to right.
  std::vector<TokenSpan> occurrences(std::string_view folded_text) const;

 private:
  friend struct Tokenizer;

  /// Makes two tokens of one, of which the first has `folded_bytes`, unless that would cut a
  /// grapheme.
  void split(int token, int folded_bytes);

  TokenizerVersion version_;
  std::string text_;
  std::string folded_;
  std::vector<Token> tokens_;
};

/// Throws InputError if `text` is past the limit on an utterance's bytes.
void check_length(std::string_view text);

/// The form in which texts are compared. Throws InputError if `text` is not UTF-8.
std::string fold(std::string_view text);

/// Each different way in which some model would fold `text`. The first is `fold`'s.
std::vector<std::string> foldings(std::string_view text);

}  // namespace espalier
