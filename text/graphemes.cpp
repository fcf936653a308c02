#include "text/graphemes.h"

#include <unicode/brkiter.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/uscript.h>
#include <unicode/utext.h>
#include <algorithm>
#include <memory>

#include "io/icu_status.h"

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

}  // namespace

GraphemeReader::GraphemeReader(std::string_view text) : text_(text) {
  if (std::ranges::any_of(text, [](unsigned char byte) { return byte >= 0x80; })) {
    ends_ = grapheme_ends(text);
  }
}

const Grapheme* GraphemeReader::next() {
  const int start = current_.bytes.end;
  if (start == std::ssize(text_)) {
    return nullptr;
  }
  const int end = ends_.empty() ? start + 1 : ends_[count_++];
  current_.bytes = {start, end};
  current_.offsets.start = current_.offsets.end;
  current_.folded.clear();
  current_.unspaced = false;

  if (end - start == 1) {
    const UChar32 lower = u_tolower(static_cast<unsigned char>(text_[start]));
    current_.offsets.end += 1;
    current_.folded += static_cast<char>(lower);
    current_.kind = classify(lower);
    return &current_;
  }

  auto original = icu::UnicodeString::fromUTF8(text_.substr(start, end - start));
  current_.offsets.end += original.countChar32();
  straighten_quotes(original);
  IcuStatus status;
  const auto folded =
      icu::Normalizer2::getNFKCCasefoldInstance(status)->normalize(original, status);
  status.assertSuccess();
  folded.toUTF8String(current_.folded);
  current_.kind = folded.isEmpty() ? Kind::invisible : classify(folded.char32At(0));
  current_.unspaced = !folded.isEmpty() && is_unspaced(folded.char32At(0));
  return &current_;
}

}  // namespace espalier
