#include "grammar/phones.h"

#include <unicode/translit.h>
#include <unicode/uchar.h>
#include <algorithm>
#include <array>
#include <memory>
#include <mutex>
#include <span>
#include <unordered_map>

#include "grammar/loose_keys.h"
#include "io/icu_status.h"
#include "io/unicode.h"
#include "ontology/value_types.h"

namespace espalier {
namespace {

/// In `from`, ^ and $ are the two ends of the text. In `to`, x is the sound of "sh", c that of "ch"
/// and 0 that of "th".
struct Respelling {
  std::string_view from;
  std::string_view to;
};

/// In order of their first bytes. Of those with the same, the first that fits is taken.
constexpr auto english_respellings = std::to_array<Respelling>({
    {"^dr$", "doktor"}, {"^mr$", "mister"}, {"^st$", "sent"},  {"^kn", "n"},   {"^wr", "r"},
    {"^ps", "s"},       {"^x", "z"},        {"^sean$", "xon"}, {"^sea", "xa"}, {"^sio", "xo"},
    {"^y", "y"},        {"augh", "o"},      {"au", "o"},       {"aw", "o"},    {"ai", "e"},
    {"ay", "e"},        {"ah$", "a"},       {"bh", "v"},       {"chr", "kr"},  {"chl", "kl"},
    {"ch", "c"},        {"ck", "k"},        {"ce$", "s"},      {"ce", "se"},   {"ci", "si"},
    {"cy", "si"},       {"cz", "c"},        {"c", "k"},        {"dge", "j"},   {"dh", "d"},
    {"eigh", "e"},      {"eau", "o"},       {"ee", "i"},       {"ea", "i"},    {"ei", "e"},
    {"ey", "i"},        {"ew", "u"},        {"e$", ""},        {"gh", "g"},    {"ge$", "j"},
    {"ge", "je"},       {"igh", "i"},       {"ie", "i"},       {"kh", "k"},    {"mb$", "m"},
    {"mh", "v"},        {"ough", "o"},      {"oo", "u"},       {"ou", "u"},    {"oa", "ou"},
    {"ow", "o"},        {"oh", "o"},        {"ph", "f"},       {"que$", "k"},  {"qu", "kw"},
    {"q", "k"},         {"rh", "r"},        {"sch", "x"},      {"sh", "x"},    {"sz", "x"},
    {"tch", "c"},       {"tion", "xon"},    {"th", "0"},       {"ue$", "u"},   {"wh", "w"},
    {"x", "ks"},        {"y", "i"},         {"zh", "j"},
});

/// The sounds that many speakers of Mandarin do not keep apart.
constexpr auto pinyin_respellings =
    std::to_array<Respelling>({{"ch", "c"}, {"ng", "n"}, {"sh", "s"}, {"zh", "z"}});

/// `letters` has its ^ and its $. A doubled phone counts once.
std::string respelt(std::string_view letters, std::span<const Respelling> rules) {
  std::string phones;
  while (!letters.empty()) {
    auto rule = std::ranges::lower_bound(rules, letters.front(), {},
                                         [](const Respelling& each) { return each.from.front(); });
    Respelling taken{letters.substr(0, 1), letters.substr(0, 1)};
    for (; rule != rules.end() && rule->from.front() == letters.front(); ++rule) {
      if (letters.starts_with(rule->from)) {
        taken = *rule;
        break;
      }
    }
    for (const char phone : taken.to) {
      if (phone != '^' && phone != '$' && !phones.ends_with(phone)) {
        phones += phone;
      }
    }
    letters.remove_prefix(taken.from.size());
  }
  return phones;
}

std::string pinyin_of(UChar32 character) {
  // Never destroyed, since threads may still be parsing while the program exits.
  static auto& known = *new std::unordered_map<UChar32, std::string>;
  static const icu::Transliterator* const to_pinyin = [] {
    IcuStatus status;
    const auto* made =
        icu::Transliterator::createInstance("Han-Latin; Latin-ASCII", UTRANS_FORWARD, status);
    status.assertSuccess();
    return made;
  }();
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  const auto [entry, is_new] = known.try_emplace(character);
  if (is_new) {
    icu::UnicodeString text(character);
    to_pinyin->transliterate(text);
    text.toUTF8String(entry->second);
  }
  return entry->second;
}

/// For each byte, the one that stands for its kindred consonants, or `vowel`.
constexpr char vowel = 'a';
constexpr std::array<char, 256> kindred = [] {
  std::array<char, 256> all{};
  for (std::size_t byte = 0; byte < all.size(); ++byte) {
    all[byte] = static_cast<char>(byte);
  }
  for (const std::string_view kin : {"aeiouyhw", "pb", "td0", "kg", "fv", "sz", "xcj", "nm"}) {
    for (const char phone : kin) {
      all[phone] = kin.front();
    }
  }
  return all;
}();

char kin_of(char phone) {
  return kindred[static_cast<unsigned char>(phone)];
}

}  // namespace

Phones::Phones(const std::string& language)
    : rules_(base_language(language) == "en"   ? Rules::english
             : base_language(language) == "zh" ? Rules::pinyin
                                               : Rules::letters) {}

std::string Phones::of(std::string_view folded) const {
  const bool is_ascii = std::ranges::all_of(folded, [](unsigned char byte) { return byte < 0x80; });
  const std::string plain = is_ascii ? std::string() : LooseKeys::without_accents(folded);
  const std::string_view text = is_ascii ? folded : plain;
  std::string letters = "^";
  for (std::size_t at = 0; at < text.size();) {
    if (const char byte = text[at]; static_cast<unsigned char>(byte) < 0x80) {
      letters.append(byte >= 'a' && byte <= 'z' ? 1 : 0, byte);
      ++at;
    } else if (const UChar32 letter = next_code_point(text, at);
               is_pinyin() && u_hasBinaryProperty(letter, UCHAR_UNIFIED_IDEOGRAPH)) {
      letters += pinyin_of(letter);
    } else {
      // An alphabet's letters are adjacent, so they seldom share a byte.
      letters += static_cast<char>(0x80 + (letter % 127));
    }
  }
  letters += '$';
  return is_english()  ? respelt(letters, english_respellings)
         : is_pinyin() ? respelt(letters, pinyin_respellings)
                       : respelt(letters, {});
}

std::string Phones::skeleton(std::string_view phones) {
  std::string consonants;
  for (const char phone : phones) {
    consonants.append(kin_of(phone) != vowel ? 1 : 0, kin_of(phone));
  }
  return consonants;
}

int Phones::distance(std::string_view a, std::string_view b, int limit) {
  constexpr int swap = 6;
  a = a.substr(0, most);
  b = b.substr(0, most);
  const auto gap = [](char phone) { return kin_of(phone) == vowel ? 5 : 9; };
  const auto change = [](char from, char to) {
    return from == to ? 0 : kin_of(from) != kin_of(to) ? 10 : kin_of(from) == vowel ? 4 : 5;
  };
  std::array<std::array<int, most + 1>, 3> rows;
  int* before = rows[0].data();
  int* above = rows[1].data();
  int* row = rows[2].data();
  row[0] = 0;
  for (std::size_t j = 1; j <= b.size(); ++j) {
    row[j] = row[j - 1] + gap(b[j - 1]);
  }
  for (std::size_t i = 1; i <= a.size(); ++i) {
    std::swap(before, above);
    std::swap(above, row);
    const int lost = gap(a[i - 1]);
    int least = row[0] = above[0] + lost;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min(
          {above[j - 1] + change(a[i - 1], b[j - 1]), above[j] + lost, row[j - 1] + gap(b[j - 1])});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], before[j - 2] + swap);
      }
      least = std::min(least, row[j]);
    }
    if (least > limit + swap) {
      return least;
    }
  }
  return row[b.size()];
}

}  // namespace espalier
