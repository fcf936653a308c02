#include "grammar/loose_keys.h"

#include <fmt/format.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/uscript.h>
#include <algorithm>
#include <cctype>

#include "io/cache.h"
#include "io/icu_status.h"
#include "io/unicode.h"
#include "values/first_words.h"

namespace espalier {
namespace {

/// The letters whose accent Unicode does not set apart.
constexpr std::pair<char32_t, std::u16string_view> plain_letters[] = {
    {U'ø', u"o"}, {U'ł', u"l"},  {U'đ', u"d"},  {U'ð', u"d"},
    {U'ı', u"i"}, {U'æ', u"ae"}, {U'œ', u"oe"}, {U'þ', u"th"}};

/// In other scripts a mark makes another word, as in か and が.
bool has_optional_marks(UChar32 letter) {
  IcuStatus status;
  const UScriptCode script = uscript_getScript(letter, status);
  return script == USCRIPT_LATIN || script == USCRIPT_GREEK || script == USCRIPT_CYRILLIC ||
         script == USCRIPT_ARABIC || script == USCRIPT_HEBREW;
}

/// Adds a token that is not all ASCII to `key`.
void append_plain(std::string_view token, std::string& key) {
  IcuStatus status;
  const icu::UnicodeString parts = icu::Normalizer2::getNFDInstance(status)->normalize(
      icu::UnicodeString::fromUTF8(token), status);
  status.assertSuccess();
  constexpr std::uint32_t silent = U_GC_P_MASK | U_GC_SO_MASK | U_GC_SK_MASK | U_GC_Z_MASK;
  icu::UnicodeString plain;
  bool drops_marks = true;
  for (int32_t at = 0; at < parts.length(); at = parts.moveIndex32(at, 1)) {
    const UChar32 part = parts.char32At(at);
    if ((U_GET_GC_MASK(part) & U_GC_M_MASK) != 0) {
      plain.append(drops_marks ? icu::UnicodeString() : icu::UnicodeString(part));
    } else if ((U_GET_GC_MASK(part) & silent) != 0 && part != U'°') {
      drops_marks = true;
    } else {
      const auto* known = std::ranges::find(plain_letters, static_cast<char32_t>(part),
                                            [](const auto& entry) { return entry.first; });
      known == std::end(plain_letters) ? plain.append(part) : plain.append(known->second);
      drops_marks = has_optional_marks(part);
    }
  }
  plain.toUTF8String(key);
}

struct LetterKey {
  /// Empty for what is no letter.
  std::string key;
  /// In the scripts without optional marks, each letter may be a token.
  bool is_in_word = false;
};

LetterKey key_of_letter(std::string_view text) {
  LetterKey found;
  std::size_t at = 0;
  if (const UChar32 letter = next_code_point(text, at); u_isalpha(letter)) {
    append_plain(text, found.key);
    found.is_in_word = has_optional_marks(letter);
  }
  return found;
}

/// Whether the ASCII punctuation at `at` in `text` says something of a number or a name.
bool counts(std::string_view text, std::size_t at) {
  const auto is = [&](std::size_t place, int (*test)(int)) {
    return place < text.size() && static_cast<unsigned char>(text[place]) < 0x80 &&
           test(text[place]) != 0;
  };
  const bool before_digit = is(at + 1, isdigit);
  const bool opens_number = before_digit && !is(at - 1, isalnum);
  switch (text[at]) {
    case '-':
      return opens_number;
    case '.':
      return opens_number || (before_digit && is(at - 1, isdigit));
    case ',':
    case ':':
    case '/':
      return before_digit && is(at - 1, isdigit);
    default:
      return std::string_view("#+%$").find(text[at]) != std::string_view::npos;
  }
}

bool ends_in_digit(std::string_view key) {
  return !key.empty() && key.back() >= '0' && key.back() <= '9';
}

/// Plain digits stay as they are, so that 007 is not 7, and 5.0 is not 5.
bool needs_digits(std::string_view number) {
  const bool has_words = number.find_first_not_of("0123456789+-.,/ ") != std::string_view::npos;
  const std::size_t mark = number.find_last_of(".,");
  return has_words || (mark != std::string_view::npos && number.size() - mark == 4);
}

}  // namespace

LooseKeys::LooseKeys(const Utterance& utterance, const SpokenNumbers& numbers,
                     const ValueReader& reader) {
  auto& [key, starts] = as_said_;
  key.reserve(utterance.folded().size());
  starts.reserve(utterance.size() + 1);
  for (int at = 0; at < utterance.size(); ++at) {
    starts.push_back(static_cast<int>(key.size()));
    const std::string_view token = utterance.folded({at, at});
    if (token == "&") {
      key += reader.conjunction();
    } else if (token == "−") {
      key += '-';
    } else if (std::ranges::any_of(token, [](unsigned char byte) { return byte >= 0x80; })) {
      append_plain(token, key);
    } else if (std::isalnum(token.front()) != 0 ||
               counts(utterance.folded(), utterance.tokens()[at].folded.start)) {
      if (std::isdigit(token.front()) != 0 && ends_in_digit(key)) {
        key += gap;
      }
      key += token;
    }
  }
  starts.push_back(static_cast<int>(key.size()));
  if (Key joined = in_digits(utterance, numbers, /*with_gaps=*/false); !joined.starts.empty()) {
    in_digits_.push_back(std::move(joined));
    if (numbers.all.size() > 1) {
      if (Key apart = in_digits(utterance, numbers, /*with_gaps=*/true);
          apart.text != in_digits_.front().text) {
        in_digits_.push_back(std::move(apart));
      }
    }
  }
}

LooseKeys::Key LooseKeys::in_digits(const Utterance& utterance, const SpokenNumbers& numbers,
                                    bool with_gaps) const {
  Key made;
  auto& [key, starts] = made;
  const auto add = [&](std::string_view part, bool keeps_gap) {
    made.starts.push_back(static_cast<int>(made.text.size()));
    if (keeps_gap && ends_in_digit(made.text) && ends_in_digit(part.substr(0, 1))) {
      made.text += gap;
    }
    made.text += part;
  };
  const auto copy_up_to = [&](int past) {
    for (int token = static_cast<int>(made.starts.size()); token < past; ++token) {
      add(as_said_.of({token, token}), true);
    }
  };
  for (const auto& [span, value, ordinal] : numbers.all) {
    // Where the words are both, as in 第二, the cardinal stands.
    const auto overlaps = [own = span](const values::SpokenNumber& other) {
      return !other.ordinal && other.span.first <= own.last && own.first <= other.span.last;
    };
    if (needs_digits(utterance.folded(span)) && span.first >= std::ssize(starts) &&
        !(ordinal && std::ranges::any_of(numbers.all, overlaps))) {
      copy_up_to(span.first);
      add(fmt::format("{:.15g}{}", value, ordinal ? "#th" : ""), with_gaps);
      starts.resize(span.last + 1, static_cast<int>(key.size()));
    }
  }
  if (!starts.empty()) {
    copy_up_to(utterance.size());
    starts.push_back(static_cast<int>(key.size()));
  }
  return made;
}

std::string LooseKeys::without_accents(std::string_view folded) {
  std::string key;
  append_plain(folded, key);
  return key;
}

std::string LooseKeys::first_letters(std::string_view folded) {
  std::string letters(values::first_word(folded));
  if (!letters.empty()) {
    return letters;
  }
  for (std::size_t at = 0, past = 0; at < folded.size(); at = past) {
    next_code_point(folded, past);
    const auto& [key, is_in_word] = remembered<key_of_letter>(folded.substr(at, past - at));
    letters += is_in_word || at == 0 ? key : "";
    if (!is_in_word) {
      break;
    }
  }
  return letters;
}

std::vector<std::string> LooseKeys::of(const Utterance& text, const ValueReader& reader) {
  const LooseKeys keys(text, reader.numbers(text), reader);
  std::vector<std::string> all;
  for (int which = 0; which < keys.count() && !keys.as_said_.text.empty(); ++which) {
    all.emplace_back(keys.key(which, {0, text.size() - 1}));
  }
  return all;
}

}  // namespace espalier
