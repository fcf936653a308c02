#include "pretrained/subword_batch.h"

namespace espalier::pretrained {
namespace {

/// A text's subwords, and for each of its tokens the run of them that overlaps it.
struct Alignment {
  std::vector<int> ids;
  std::vector<native::Segment> runs;
};

Alignment align(std::span<const TokenText> tokens, const Tokenizer& tokenizer) {
  std::string text;
  std::vector<Offsets> bytes;
  bytes.reserve(tokens.size());
  for (const TokenText& token : tokens) {
    text += token.after_space && !text.empty() ? " " : "";
    const auto start = static_cast<int>(text.size());
    text += token.folded;
    bytes.push_back({start, static_cast<int>(text.size())});
  }
  const std::vector<Subword> subwords = tokenizer.split(text);
  Alignment aligned{{}, std::vector<native::Segment>(tokens.size())};
  aligned.ids.reserve(subwords.size());
  std::size_t first = 0;
  for (const Subword& subword : subwords) {
    while (first < bytes.size() && bytes[first].end <= subword.bytes.start) {
      ++first;
    }
    bool overlaps = false;
    bool wanted = false;
    for (std::size_t at = first; at < bytes.size() && bytes[at].start < subword.bytes.end; ++at) {
      overlaps = true;
      if (native::Segment& run = aligned.runs[at]; run.count < subwords_per_token) {
        run = {run.count == 0 ? static_cast<int>(aligned.ids.size()) : run.first, run.count + 1};
        wanted = true;
      }
    }
    if (wanted || !overlaps) {
      aligned.ids.push_back(static_cast<int>(subword.id));
    }
  }
  return aligned;
}

}  // namespace

SubwordCutter::SubwordCutter(const Spec& spec)
    : tokenizer_(make_tokenizer(spec.tokenizer)),
      first_(spec.tokenizer.first),
      last_(spec.tokenizer.last),
      positions_(spec.positions) {}

void SubwordCutter::append(std::span<const TokenText> tokens, SubwordBatch& batch) const {
  auto& [ids, windows, members, bags] = batch;
  const Alignment text = align(tokens, *tokenizer_);
  const int room = positions_ - 2;
  const auto start = static_cast<int>(ids.size());
  for (const native::Segment run : text.runs) {
    bags.push_back({static_cast<int>(members.size()), run.count});
    for (int place = run.first; place < run.first + run.count; ++place) {
      members.push_back(start + (place / room * positions_) + 1 + (place % room));
    }
  }
  std::span rest = text.ids;
  do {
    const std::span part = rest.first(std::min<std::size_t>(room, rest.size()));
    rest = rest.subspan(part.size());
    windows.push_back({static_cast<int>(ids.size()), static_cast<int>(part.size()) + 2});
    ids.push_back(first_);
    ids.insert(ids.end(), part.begin(), part.end());
    ids.push_back(last_);
  } while (!rest.empty());
}

}  // namespace espalier::pretrained
