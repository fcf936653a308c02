// BERT's tokeniser: words are cut at white space and punctuation, and then each into the longest
// pieces that the vocabulary has, from the left.

#include <unicode/locid.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <algorithm>
#include <array>

#include "io/icu_status.h"
#include "io/strings.h"
#include "io/unicode.h"
#include "pretrained/tokenizer.h"

namespace espalier::pretrained {
namespace {

/// A word of more characters is unknown.
constexpr std::size_t longest_word = 100;

/// A word after normalising.
struct Word {
  struct Letter {
    /// Where it ends in `text`.
    std::size_t end;
    /// The bytes that it came from.
    Offsets bytes;
  };

  void add(UChar32 character, Offsets bytes) {
    append_code_point(text, character);
    letters.push_back({text.size(), bytes});
  }

  /// The letters from `first` up to `past`.
  std::string_view part(std::size_t first, std::size_t past) const {
    const std::size_t start = first == 0 ? 0 : letters[first - 1].end;
    return std::string_view(text).substr(start, letters[past - 1].end - start);
  }

  std::string text;
  std::vector<Letter> letters;
};

bool is_ascii_letter(UChar32 character) {
  return character >= 'a' && character <= 'z';
}

bool in_category(UChar32 character, std::uint32_t mask) {
  return (U_MASK(u_charType(character)) & mask) != 0;
}

bool is_dropped(UChar32 character) {
  const bool spaces = character == '\t' || character == '\n' || character == '\r';
  return character == 0xFFFD ||
         (in_category(character, U_GC_CC_MASK | U_GC_CF_MASK | U_GC_CO_MASK) && !spaces);
}

bool is_punctuation(UChar32 character) {
  return in_category(character, U_GC_P_MASK) ||
         (character < 0x80 && in_category(character, U_GC_S_MASK));
}

/// By BERT's own list of blocks, which later versions of Unicode have outgrown.
bool is_han(UChar32 character) {
  constexpr auto blocks = std::to_array<std::pair<UChar32, UChar32>>({{0x3400, 0x4DBF},
                                                                      {0x4E00, 0x9FFF},
                                                                      {0xF900, 0xFAFF},
                                                                      {0x20000, 0x2A6DF},
                                                                      {0x2A700, 0x2B81F},
                                                                      {0x2B920, 0x2CEAF},
                                                                      {0x2F800, 0x2FA1F}});
  return std::ranges::any_of(blocks, [&](const auto& block) {
    return block.first <= character && character <= block.second;
  });
}

class WordPieces final : public Tokenizer {
 public:
  explicit WordPieces(const TokenizerSpec& spec)
      : ids_(ids_of(spec.vocabulary)),
        unknown_(spec.unknown),
        lower_case_(spec.lower_case),
        strip_accents_(spec.strip_accents),
        split_han_(spec.split_han) {}

  std::vector<Subword> split(std::string_view text) const override {
    std::vector<Subword> subwords;
    subwords.reserve(text.size() / 2);
    Word word;
    word.letters.reserve(std::min(text.size(), longest_word));
    const auto end_word = [&] {
      add_pieces(word, subwords);
      word.text.clear();
      word.letters.clear();
    };
    for (std::size_t past = 0; past < text.size();) {
      const auto start = static_cast<int>(past);
      const UChar32 original = next_code_point(text, past);
      const Offsets bytes{start, static_cast<int>(past)};
      if (is_ascii_letter(original)) {
        word.add(original, bytes);
        continue;
      }
      for (const char32_t normal : normalize(original)) {
        const auto character = static_cast<UChar32>(normal);
        const bool alone = is_punctuation(character) || (split_han_ && is_han(original));
        const bool space = u_isUWhiteSpace(character) != 0;
        if (alone || space) {
          end_word();
        }
        if (!space) {
          word.add(character, bytes);
        }
        if (alone) {
          end_word();
        }
      }
    }
    end_word();
    return subwords;
  }

 private:
  std::u32string normalize(UChar32 character) const {
    if (is_dropped(character)) {
      return {};
    }
    if (character < 0x80) {
      return {static_cast<char32_t>(lower_case_ ? u_tolower(character) : character)};
    }
    icu::UnicodeString text(character);
    if (strip_accents_) {
      IcuStatus status;
      const auto* nfd = icu::Normalizer2::getNFDInstance(status);
      status.assertSuccess();
      text = nfd->normalize(text, status);
    }
    if (lower_case_) {
      text.toLower(icu::Locale::getRoot());
    }
    std::u32string characters;
    for (int at = 0; at < text.length(); at = text.moveIndex32(at, 1)) {
      if (!strip_accents_ || !in_category(text.char32At(at), U_GC_MN_MASK)) {
        characters.push_back(text.char32At(at));
      }
    }
    return characters;
  }

  /// Where the longest piece that starts at the letter `first` ends, or 0, and that piece's id.
  std::pair<std::size_t, std::int64_t> longest_piece(const Word& word, std::size_t first) const {
    std::string inner;
    for (std::size_t past = word.letters.size(); past > first; --past) {
      const std::string_view part = word.part(first, past);
      const auto found = ids_.find(first == 0 ? part : inner.assign("##").append(part));
      if (found != ids_.end()) {
        return {past, found->second};
      }
    }
    return {};
  }

  void add_pieces(const Word& word, std::vector<Subword>& subwords) const {
    const std::vector<Word::Letter>& letters = word.letters;
    const std::size_t before = subwords.size();
    for (std::size_t first = 0; first < letters.size();) {
      const auto [past, id] = letters.size() > longest_word ? std::pair<std::size_t, std::int64_t>()
                                                            : longest_piece(word, first);
      if (past == 0) {
        subwords.resize(before);
        subwords.push_back({unknown_, {letters.front().bytes.start, letters.back().bytes.end}});
        return;
      }
      subwords.push_back({id, {letters[first].bytes.start, letters[past - 1].bytes.end}});
      first = past;
    }
  }

  WordMap<std::int64_t> ids_;
  std::int64_t unknown_;
  bool lower_case_;
  bool strip_accents_;
  bool split_han_;
};

}  // namespace

std::unique_ptr<const Tokenizer> make_word_pieces(const TokenizerSpec& spec) {
  return std::make_unique<WordPieces>(spec);
}

}  // namespace espalier::pretrained
