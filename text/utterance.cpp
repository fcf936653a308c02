#include "text/utterance.h"

#include <fmt/format.h>
#include <algorithm>

#include "io/limits.h"
#include "io/unicode.h"
#include "text/graphemes.h"

namespace espalier {
namespace {

std::string_view cut(std::string_view text, int start, int end) {
  return text.substr(start, end - start);
}

/// The tokens whose `measure` overlaps `range`.
std::optional<TokenSpan> overlapping(const std::vector<Token>& tokens, Offsets Token::* measure,
                                     Offsets range) {
  const auto first = std::ranges::partition_point(
      tokens, [&](const Token& token) { return (token.*measure).end <= range.start; });
  const auto past = std::ranges::partition_point(
      tokens, [&](const Token& token) { return (token.*measure).start < range.end; });
  if (first >= past) {
    return std::nullopt;
  }
  return TokenSpan{static_cast<int>(first - tokens.begin()),
                   static_cast<int>(past - tokens.begin()) - 1};
}

/// Whether `text` is visible ASCII with single spaces between, as most entries of a list are.
bool needs_only_lower_case(std::string_view text) {
  char before = ' ';
  for (const char byte : text) {
    if (byte == ' ' ? before == ' ' : byte < '!' || byte > '~') {
      return false;
    }
    before = byte;
  }
  return before != ' ';
}

/// `text` without the white space that stands between two Han or kana characters.
std::string close_up(std::string_view text) {
  std::string closed;
  // Where the last visible grapheme ends in `closed`, if it is Han or kana.
  std::optional<std::size_t> after_unspaced;
  for (GraphemeReader reader(text); const Grapheme* grapheme = reader.next();) {
    if (grapheme->unspaced && after_unspaced) {
      closed.resize(*after_unspaced);
    }
    closed += cut(text, grapheme->bytes.start, grapheme->bytes.end);
    if (grapheme->kind != Grapheme::Kind::space && grapheme->kind != Grapheme::Kind::invisible) {
      after_unspaced = grapheme->unspaced ? std::optional(closed.size()) : std::nullopt;
    }
  }
  return closed;
}

}  // namespace

Utterance::Utterance(std::string text, TokenizerVersion version)
    : version_(version), text_(std::move(text)) {
  using enum Grapheme::Kind;
  check_utf8(text_);
  folded_.reserve(text_.size());
  tokens_.reserve(std::min<std::size_t>(text_.size() / 3, 32));
  const bool first_version = version == TokenizerVersion::first;
  Grapheme::Kind previous = space;
  bool after_unspaced = false;
  for (GraphemeReader reader(text_); const Grapheme* grapheme = reader.next();) {
    const Grapheme::Kind kind =
        grapheme->kind == syllable ? (first_version ? letter : single) : grapheme->kind;
    if (kind != space && kind != invisible) {
      const bool unspaced = grapheme->unspaced && !first_version;
      if (previous == space && !folded_.empty() && !(unspaced && after_unspaced)) {
        folded_ += ' ';
      }
      if (kind != previous || kind == single) {
        const bool after_space =
            tokens_.empty() || (previous == space && !unspaced && !after_unspaced);
        tokens_.push_back(
            {grapheme->offsets, grapheme->bytes, {static_cast<int>(folded_.size())}, after_space});
      }
      folded_ += grapheme->folded;
      Token& token = tokens_.back();
      token.offsets.end = grapheme->offsets.end;
      token.bytes.end = grapheme->bytes.end;
      token.folded.end = static_cast<int>(folded_.size());
      after_unspaced = unspaced;
    }
    previous = kind == invisible ? previous : kind;
  }
}

void Utterance::split(int token, int folded_bytes) {
  const Token whole = tokens_[token];
  int folded = 0;
  for (GraphemeReader reader(text({token, token})); const Grapheme* grapheme = reader.next();) {
    if (folded == folded_bytes) {
      Token rest = whole;
      rest.after_space = rest.glued = false;
      tokens_[token].offsets.end = rest.offsets.start += grapheme->offsets.start;
      tokens_[token].bytes.end = rest.bytes.start += grapheme->bytes.start;
      tokens_[token].folded.end = rest.folded.start += folded;
      tokens_.insert(tokens_.begin() + token + 1, rest);
      return;
    }
    folded += static_cast<int>(grapheme->folded.size());
  }
}

std::string_view Utterance::text(TokenSpan span) const {
  return cut(text_, tokens_[span.first].bytes.start, tokens_[span.last].bytes.end);
}

Offsets Utterance::offsets(TokenSpan span) const {
  return {tokens_[span.first].offsets.start, tokens_[span.last].offsets.end};
}

std::string Utterance::value(TokenSpan span) const {
  const std::string_view said = text(span);
  const bool is_ascii = std::ranges::all_of(said, [](unsigned char byte) { return byte < 0x80; });
  return is_ascii || version_ == TokenizerVersion::first ? std::string(said) : close_up(said);
}

Utterance Utterance::part(TokenSpan span) const {
  Utterance part("", version_);
  part.text_ = text(span);
  part.folded_ = folded(span);
  part.tokens_.assign(tokens_.begin() + span.first, tokens_.begin() + span.last + 1);
  for (Token& token : part.tokens_) {
    for (const auto measure : {&Token::offsets, &Token::bytes, &Token::folded}) {
      const int origin = (tokens_[span.first].*measure).start;
      token.*measure = {(token.*measure).start - origin, (token.*measure).end - origin};
    }
  }
  part.tokens_.front().after_space = true;
  return part;
}

std::optional<TokenSpan> Utterance::covering(Offsets offsets) const {
  return overlapping(tokens_, &Token::offsets, offsets);
}

std::vector<TokenSpan> Utterance::occurrences(std::string_view folded_text) const {
  std::vector<TokenSpan> spans;
  for (auto at = folded_.find(folded_text); at != std::string::npos;
       at = folded_.find(folded_text, at + 1)) {
    const Offsets range{static_cast<int>(at), static_cast<int>(at + folded_text.size())};
    if (const auto span = overlapping(tokens_, &Token::folded, range)) {
      spans.push_back(*span);
    }
  }
  return spans;
}

void check_length(std::string_view text) {
  if (std::ssize(text) > Limits::utterance_bytes) {
    throw InputError("too_many_bytes", fmt::format("the utterance has {} bytes; the limit is {}",
                                                   text.size(), Limits::utterance_bytes));
  }
}

std::string fold(std::string_view text) {
  if (!needs_only_lower_case(text)) {
    return Utterance(std::string(text)).folded();
  }
  std::string folded(text);
  std::ranges::transform(folded, folded.begin(), [](char byte) {
    return byte >= 'A' && byte <= 'Z' ? static_cast<char>(byte - 'A' + 'a') : byte;
  });
  return folded;
}

std::vector<std::string> foldings(std::string_view text) {
  std::vector<std::string> all = {fold(text)};
  if (const Utterance older(std::string(text), TokenizerVersion::first); older.folded() != all[0]) {
    all.push_back(older.folded());
  }
  return all;
}

}  // namespace espalier
