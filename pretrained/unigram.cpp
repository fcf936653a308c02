// SentencePiece's Unigram tokeniser (Kudo 2018), as XLM-R has it: each word is cut into the
// subwords whose scores add up to the most.

#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <algorithm>
#include <limits>

#include "io/icu_status.h"
#include "io/unicode.h"
#include "pretrained/tokenizer.h"

namespace espalier::pretrained {
namespace {

/// What stands before each word.
constexpr std::string_view word_mark = "▁";
/// How far an unknown character scores below the worst subword.
constexpr double unknown_penalty = 10;

/// A word after normalising.
struct MarkedWord {
  std::string text = std::string(word_mark);
  /// For each byte of `text`, the bytes that it came from.
  std::vector<Offsets> origins = {};
};

// SentencePiece's rule `nmt_nfkc` is NFKC, and these two.
bool counts_as_space(UChar32 character) {
  return (u_isUWhiteSpace(character) && character != '\v') ||
         (character >= 0x200B && character <= 0x200F) || character == 0x2581 ||
         character == 0xFEFF || character == 0xFFFD;
}

bool is_removed(UChar32 character) {
  return (character > 0 && character < ' ') || character == 0x7F || character == 0x8F ||
         character == 0x9F;
}

std::vector<MarkedWord> marked_words(std::string_view text) {
  IcuStatus status;
  const auto* normalizer = icu::Normalizer2::getNFKCInstance(status);
  status.assertSuccess();
  std::vector<MarkedWord> words(1);
  for (std::size_t start = 0, past = 0; start < text.size(); start = past) {
    // A character, and those that may combine with it.
    next_code_point(text, past);
    for (std::size_t next = past;
         next < text.size() && !normalizer->hasBoundaryBefore(next_code_point(text, next));) {
      past = next;
    }
    const Offsets origin{static_cast<int>(start), static_cast<int>(past)};
    const std::string normal = nfkc(text.substr(start, past - start));
    for (std::size_t first = 0, end = 0; first < normal.size(); first = end) {
      if (const UChar32 character = next_code_point(normal, end); counts_as_space(character)) {
        words.emplace_back();
      } else if (!is_removed(character)) {
        MarkedWord& word = words.back();
        word.text.append(normal, first, end - first);
        word.origins.resize(word.text.size(), origin);
      }
    }
  }
  std::erase_if(words, [](const MarkedWord& word) { return word.origins.empty(); });
  return words;
}

class Unigram final : public Tokenizer {
 public:
  explicit Unigram(const TokenizerSpec& spec)
      : ids_(ids_of(spec.vocabulary)),
        scores_(spec.scores),
        unknown_(spec.unknown),
        unknown_score_(std::ranges::min(scores_) - unknown_penalty) {
    if (scores_.size() != spec.vocabulary.size()) {
      throw ModelError("the tokeniser has not one score for each subword");
    }
    for (const std::string& subword : spec.vocabulary) {
      longest_ = std::max(longest_, subword.size());
    }
    // They score best of all, and a text's own "<s>" must stay text.
    for (const char* special : {"<s>", "</s>", "<pad>", "<unk>", "<mask>"}) {
      ids_.erase(special);
    }
  }

  std::vector<Subword> split(std::string_view text) const override {
    std::vector<Subword> subwords;
    for (const MarkedWord& word : marked_words(text)) {
      const std::vector<Cut> best = best_cuts(word.text);
      const auto first = std::ssize(subwords);
      for (std::size_t end = word.text.size(); end > 0; end = best[end].start) {
        const Cut& cut = best[end];
        const int start = word.origins[cut.start].start;
        if (cut.id == unknown_ && std::ssize(subwords) > first && subwords.back().id == unknown_) {
          subwords.back().bytes.start = start;
        } else {
          subwords.push_back({cut.id, {start, word.origins[end - 1].end}});
        }
      }
      std::reverse(subwords.begin() + first, subwords.end());
    }
    return subwords;
  }

 private:
  /// The last subword of the best way to cut a word's first bytes, and the score of that way.
  struct Cut {
    double score = -std::numeric_limits<double>::infinity();
    std::size_t start = 0;
    std::int64_t id = 0;
  };

  /// Viterbi's algorithm. There is a Cut for each number of bytes.
  std::vector<Cut> best_cuts(std::string_view word) const {
    std::vector<Cut> best(word.size() + 1);
    best[0].score = 0;
    for (std::size_t start = 0, next = 0; start < word.size(); start = next) {
      const auto offer = [&](std::size_t end, std::int64_t id, double score) {
        if (best[start].score + score > best[end].score) {
          best[end] = {best[start].score + score, start, id};
        }
      };
      next_code_point(word, next);
      for (std::size_t end = start; end < word.size() && end - start <= longest_;) {
        next_code_point(word, end);
        if (const auto found = ids_.find(word.substr(start, end - start)); found != ids_.end()) {
          offer(end, found->second, scores_[found->second]);
        } else if (end == next) {
          offer(end, unknown_, unknown_score_);
        }
      }
    }
    return best;
  }

  WordMap<std::int64_t> ids_;
  std::vector<double> scores_;
  std::int64_t unknown_;
  double unknown_score_;
  /// In bytes.
  std::size_t longest_ = 0;
};

}  // namespace

std::unique_ptr<const Tokenizer> make_unigram(const TokenizerSpec& spec) {
  return std::make_unique<Unigram>(spec);
}

}  // namespace espalier::pretrained
