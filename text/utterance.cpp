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

}  // namespace

Utterance::Utterance(std::string text) : text_(std::move(text)) {
  check_utf8(text_);
  folded_.reserve(text_.size());
  Grapheme::Kind previous = Grapheme::Kind::space;
  for (GraphemeReader reader(text_); const Grapheme* grapheme = reader.next();) {
    if (grapheme->kind == Grapheme::Kind::invisible) {
      continue;
    }
    if (grapheme->kind != Grapheme::Kind::space) {
      const bool after_space = previous == Grapheme::Kind::space;
      if (after_space && !folded_.empty()) {
        folded_ += ' ';
      }
      if (grapheme->kind != previous || grapheme->kind == Grapheme::Kind::single) {
        tokens_.push_back(
            {grapheme->offsets, grapheme->bytes, {static_cast<int>(folded_.size())}, after_space});
      }
      folded_ += grapheme->folded;
      Token& token = tokens_.back();
      token.offsets.end = grapheme->offsets.end;
      token.bytes.end = grapheme->bytes.end;
      token.folded.end = static_cast<int>(folded_.size());
    }
    previous = grapheme->kind;
  }
}

std::string_view Utterance::text(TokenSpan span) const {
  return cut(text_, tokens_[span.first].bytes.start, tokens_[span.last].bytes.end);
}

std::string_view Utterance::folded(TokenSpan span) const {
  return cut(folded_, tokens_[span.first].folded.start, tokens_[span.last].folded.end);
}

Offsets Utterance::offsets(TokenSpan span) const {
  return {tokens_[span.first].offsets.start, tokens_[span.last].offsets.end};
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

Utterance within_limits(const std::string& text) {
  check_length(text);
  Utterance utterance(text);
  if (utterance.size() > Limits::tokens) {
    throw InputError("too_many_tokens", fmt::format("the utterance has {} tokens; the limit is {}",
                                                    utterance.size(), Limits::tokens));
  }
  return utterance;
}

std::string fold(std::string_view text) {
  return Utterance(std::string(text)).folded();
}

}  // namespace espalier
