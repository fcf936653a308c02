#include "text/graphemes.h"

#include <unicode/brkiter.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/uscript.h>
#include <unicode/utext.h>
#include <algorithm>
#include <array>
#include <memory>

#include "io/cache.h"
#include "io/icu_status.h"
#include "io/unicode.h"

namespace espalier {
namespace {

using Kind = Grapheme::Kind;

std::vector<int> grapheme_ends(std::string_view text) {
  IcuStatus status;
  thread_local const std::unique_ptr<icu::BreakIterator> breaks(
      icu::BreakIterator::createCharacterInstance(icu::Locale::getRoot(), status));
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the length goes with it
  const icu::LocalUTextPointer view(utext_openUTF8(nullptr, text.data(), std::ssize(text), status));
  status.assertSuccess();
  breaks->setText(view.getAlias(), status);
  std::vector<int> ends;
  for (int end = breaks->next(); end != icu::BreakIterator::DONE; end = breaks->next()) {
    ends.push_back(end);
  }
  return ends;
}

/// Latin's modifier letters serve other scripts too, and do not count.
bool is_in(UChar32 letter, std::initializer_list<UScriptCode> scripts) {
  return !uscript_hasScript(letter, USCRIPT_LATIN) &&
         std::ranges::any_of(scripts,
                             [&](UScriptCode script) { return uscript_hasScript(letter, script); });
}

Kind classify(UChar32 first) {
  if (u_isUWhiteSpace(first)) {
    return Kind::space;
  }
  if (u_isdigit(first)) {
    return Kind::digit;
  }
  if (first < 0x80 || !u_isalpha(first)) {
    return u_isalpha(first) ? Kind::letter : Kind::single;
  }
  if (u_hasBinaryProperty(first, UCHAR_IDEOGRAPHIC)) {
    return Kind::single;
  }
  const bool syllabic = is_in(first, {USCRIPT_HIRAGANA, USCRIPT_KATAKANA, USCRIPT_HAN, USCRIPT_THAI,
                                      USCRIPT_LAO, USCRIPT_KHMER, USCRIPT_MYANMAR, USCRIPT_HANGUL});
  return syllabic ? Kind::syllable : Kind::letter;
}

struct Ascii {
  char lower;
  Kind kind;
};

std::array<Ascii, 128> ascii_table() {
  std::array<Ascii, 128> table{};
  for (UChar32 character = 0; Ascii& entry : table) {
    entry = {static_cast<char>(u_tolower(character)), classify(character)};
    ++character;
  }
  return table;
}

bool is_unspaced(UChar32 first) {
  return u_hasBinaryProperty(first, UCHAR_IDEOGRAPHIC) ||
         (u_isalpha(first) && is_in(first, {USCRIPT_HIRAGANA, USCRIPT_KATAKANA, USCRIPT_HAN}));
}

/// Keyboards swap these for the ASCII quotes, and NFKC does not swap them back.
void straighten_quotes(icu::UnicodeString& text) {
  const char16_t first = text.charAt(0);
  if (first == u'‘' || first == u'’' || first == u'ʼ' || first == u'´') {
    text.setCharAt(0, u'\'');
  } else if (first == u'“' || first == u'”') {
    text.setCharAt(0, u'"');
  }
}

/// `text` is one grapheme. Its place is left out.
Grapheme fold_grapheme(std::string_view text) {
  auto original = icu::UnicodeString::fromUTF8(text);
  straighten_quotes(original);
  IcuStatus status;
  const auto folded =
      icu::Normalizer2::getNFKCCasefoldInstance(status)->normalize(original, status);
  status.assertSuccess();
  Grapheme grapheme;
  folded.toUTF8String(grapheme.folded);
  grapheme.kind = folded.isEmpty() ? Kind::invisible : classify(folded.char32At(0));
  grapheme.unspaced = !folded.isEmpty() && is_unspaced(folded.char32At(0));
  return grapheme;
}

/// Whether each code point is a grapheme by itself, as in most text. That is far quicker to tell
/// than where graphemes end.
bool has_no_clusters(std::string_view text) {
  for (std::size_t at = 0; at < text.size();) {
    const UChar32 code_point = next_code_point(text, at);
    if ((code_point < ' ' || code_point > '~') &&
        u_getIntPropertyValue(code_point, UCHAR_GRAPHEME_CLUSTER_BREAK) != U_GCB_OTHER) {
      return false;
    }
  }
  return true;
}

}  // namespace

GraphemeReader::GraphemeReader(std::string_view text) : text_(text) {
  if (std::ranges::any_of(text, [](unsigned char byte) { return byte >= 0x80; }) &&
      !has_no_clusters(text)) {
    ends_ = grapheme_ends(text);
  }
}

const Grapheme* GraphemeReader::next() {
  const int start = current_.bytes.end;
  if (start == std::ssize(text_)) {
    return nullptr;
  }
  const int end = ends_.empty() ? start + 1 + U8_COUNT_TRAIL_BYTES(text_[start]) : ends_[count_++];
  current_.bytes = {start, end};
  current_.offsets.start = current_.offsets.end;
  current_.folded.clear();
  current_.unspaced = false;

  if (end - start == 1) {
    static const std::array<Ascii, 128> table = ascii_table();
    const auto [lower, kind] = table[text_[start] & 0x7F];
    current_.offsets.end += 1;
    current_.folded += lower;
    current_.kind = kind;
    return &current_;
  }

  const std::string_view text = text_.substr(start, end - start);
  const Grapheme& known = remembered<fold_grapheme>(text);
  current_.offsets.end += count_code_points(text);
  current_.folded = known.folded;
  current_.kind = known.kind;
  current_.unspaced = known.unspaced;
  return &current_;
}

}  // namespace espalier
