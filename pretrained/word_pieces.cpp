// BERT's tokeniser: words are cut at white space and punctuation, and then each into the longest
// pieces that the vocabulary has, from the left.

#include <unicode/locid.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <algorithm>
#include <array>
#include <span>

#include "io/icu_status.h"
#include "io/strings.h"
#include "io/unicode.h"
#include "pretrained/tokenizer.h"

namespace espalier::pretrained {
namespace {

/// A word of more characters is unknown.
constexpr std::size_t longest_word = 100;

/// A character after normalising, and the bytes that it came from.
struct Letter {
  std::string text;
  Offsets bytes;
};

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
    std::vector<Letter> word;
    const auto end_word = [&] {
      add_pieces(word, subwords);
      word.clear();
    };
    for (std::size_t past = 0; past < text.size();) {
      const auto start = static_cast<int>(past);
      const UChar32 original = next_code_point(text, past);
      for (const UChar32 character : normalize(original)) {
        const bool alone = is_punctuation(character) || (split_han_ && is_han(original));
        const bool space = u_isUWhiteSpace(character) != 0;
        if (alone || space) {
          end_word();
        }
        if (!space) {
          word.push_back({{}, {start, static_cast<int>(past)}});
          icu::UnicodeString(character).toUTF8String(word.back().text);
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
  std::vector<UChar32> normalize(UChar32 character) const {
    if (is_dropped(character)) {
      return {};
    }
    if (character < 0x80) {
      return {lower_case_ ? u_tolower(character) : character};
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
    std::vector<UChar32> characters;
    for (int at = 0; at < text.length(); at = text.moveIndex32(at, 1)) {
      if (!strip_accents_ || !in_category(text.char32At(at), U_GC_MN_MASK)) {
        characters.push_back(text.char32At(at));
      }
    }
    return characters;
  }

  /// The most letters from the start of `rest` that are a piece, or 0, and that piece's id.
  std::pair<std::size_t, std::int64_t> longest_piece(std::span<const Letter> rest,
                                                     std::string piece) const {
    for (const Letter& letter : rest) {
      piece += letter.text;
    }
    for (std::size_t count = rest.size(); count > 0; --count) {
      if (const auto found = ids_.find(piece); found != ids_.end()) {
        return {count, found->second};
      }
      piece.resize(piece.size() - rest[count - 1].text.size());
    }
    return {};
  }

  void add_pieces(std::span<const Letter> word, std::vector<Subword>& subwords) const {
    const std::size_t before = subwords.size();
    for (std::span rest = word; !rest.empty();) {
      const bool inside = rest.size() < word.size();
      const auto [count, id] = word.size() > longest_word ? std::pair<std::size_t, std::int64_t>()
                                                          : longest_piece(rest, inside ? "##" : "");
      if (count == 0) {
        subwords.resize(before);
        subwords.push_back({unknown_, {word.front().bytes.start, word.back().bytes.end}});
        return;
      }
      subwords.push_back({id, {rest.front().bytes.start, rest[count - 1].bytes.end}});
      rest = rest.subspan(count);
    }
  }

  TextMap<std::int64_t> ids_;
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
