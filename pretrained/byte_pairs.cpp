// The tokeniser of GPT-2 and RoBERTa: a word starts as its bytes, and neighbours are merged in the
// order in which the merges were learnt.

#include <re2/re2.h>
#include <array>
#include <map>
#include <queue>
#include <utility>

#include "io/quoting.h"
#include "io/strings.h"
#include "io/unicode.h"
#include "pretrained/tokenizer.h"

namespace espalier::pretrained {
namespace {

/// How the vocabulary writes each byte: as itself if it is visible in Latin-1, and else as the next
/// character from U+0100 on.
std::array<std::string, 256> byte_names() {
  std::array<std::string, 256> names;
  int spare = 0x100;
  for (int byte = 0; byte < 256; ++byte) {
    const bool visible = (byte > ' ' && byte <= '~') || (byte > 0xA0 && byte != 0xAD);
    append_code_point(names[byte], visible ? byte : spare++);
  }
  return names;
}

/// The bytes of the word that `text` starts with. A word takes the one space before it.
std::size_t word_length(std::string_view text) {
  static const RE2 word(R"('s|'t|'re|'ve|'m|'ll|'d| ?\pL+| ?\pN+| ?[^\s\v\x{85}\pZ\pL\pN]+)");
  if (std::string_view rest = text; RE2::Consume(&rest, word)) {
    return text.size() - rest.size();
  }
  // White space, which leaves its last character to whatever follows.
  const std::size_t end = skip_white_space(text, 0);
  std::size_t last = 0;
  std::size_t past = 0;
  for (next_code_point(text, past); past < end; next_code_point(text, past)) {
    last = past;
  }
  return last == 0 || past == text.size() ? past : last;
}

class BytePairs final : public Tokenizer {
 public:
  explicit BytePairs(const TokenizerSpec& spec) : prefix_space_(spec.prefix_space) {
    const WordMap<std::int64_t> ids = ids_of(spec.vocabulary);
    const auto id_of = [&](std::string_view subword) {
      const auto found = ids.find(subword);
      if (found == ids.end()) {
        throw ModelError("the tokeniser's vocabulary lacks " + quote(subword));
      }
      return found->second;
    };
    std::ranges::transform(byte_names(), byte_ids_.begin(), id_of);
    for (std::size_t rank = 0; const std::string& merge : spec.merges) {
      const std::size_t space = merge.find(' ');
      const std::string left = merge.substr(0, space);
      const std::string right = merge.substr(space + 1);
      merges_[{id_of(left), id_of(right)}] = {rank++, id_of(left + right)};
    }
  }

  std::vector<Subword> split(std::string_view text) const override {
    const int added = prefix_space_ && !text.empty() && !text.starts_with(' ') ? 1 : 0;
    const std::string spaced = std::string(added, ' ').append(text);
    std::vector<Subword> subwords;
    for (std::size_t start = 0; start < spaced.size();) {
      const std::string_view rest = std::string_view(spaced).substr(start);
      const std::string_view word = rest.substr(0, word_length(rest));
      add_merged(word, static_cast<int>(start) - added, subwords);
      start += word.size();
    }
    return subwords;
  }

 private:
  struct Merge {
    std::size_t rank = 0;
    std::int64_t id = 0;
  };

  /// A subword, which is kept at its first byte.
  struct Link {
    std::int64_t id = 0;
    int previous = 0;
    /// Or `gone`, once it is merged into the one before.
    int next = 0;
  };
  static constexpr int gone = -1;

  void add_merged(std::string_view word, int start, std::vector<Subword>& subwords) const {
    const auto size = static_cast<int>(word.size());
    std::vector<Link> links(size);
    for (int at = 0; at < size; ++at) {
      links[at] = {byte_ids_[static_cast<unsigned char>(word[at])], at - 1, at + 1};
    }
    const auto merge_at = [&](int at) -> const Merge* {
      if (at < 0 || links[at].next == gone || links[at].next == size) {
        return nullptr;
      }
      const auto found = merges_.find({links[at].id, links[links[at].next].id});
      return found == merges_.end() ? nullptr : &found->second;
    };
    using Chance = std::pair<std::size_t, int>;
    std::priority_queue<Chance, std::vector<Chance>, std::greater<>> chances;
    const auto consider = [&](int at) {
      if (const Merge* merge = merge_at(at)) {
        chances.emplace(merge->rank, at);
      }
    };
    for (int at = 0; at < size; ++at) {
      consider(at);
    }
    while (!chances.empty()) {
      const auto [rank, at] = chances.top();
      chances.pop();
      if (const Merge* merge = merge_at(at); merge != nullptr && merge->rank == rank) {
        Link& link = links[at];
        link = {merge->id, link.previous, std::exchange(links[link.next].next, gone)};
        if (link.next < size) {
          links[link.next].previous = at;
        }
        consider(link.previous);
        consider(at);
      }
    }
    for (int at = 0; at < size; at = links[at].next) {
      subwords.push_back({links[at].id, {std::max(start + at, 0), start + links[at].next}});
    }
  }

  bool prefix_space_;
  std::array<std::int64_t, 256> byte_ids_ = {};
  std::map<std::pair<std::int64_t, std::int64_t>, Merge> merges_;
};

}  // namespace

std::unique_ptr<const Tokenizer> make_byte_pairs(const TokenizerSpec& spec) {
  return std::make_unique<BytePairs>(spec);
}

}  // namespace espalier::pretrained
