#include "pretrained/alignment.h"

namespace espalier::pretrained {

Alignment align(std::span<const TokenText> tokens, const Tokenizer& tokenizer) {
  std::string text;
  std::vector<Offsets> bytes;
  for (const TokenText& token : tokens) {
    text += token.after_space && !text.empty() ? " " : "";
    const auto start = static_cast<int>(text.size());
    text += token.folded;
    bytes.push_back({start, static_cast<int>(text.size())});
  }
  Alignment aligned{{}, std::vector<std::vector<std::int64_t>>(tokens.size())};
  std::size_t first = 0;
  for (const Subword& subword : tokenizer.split(text)) {
    while (first < bytes.size() && bytes[first].end <= subword.bytes.start) {
      ++first;
    }
    bool overlaps = false;
    bool wanted = false;
    for (std::size_t at = first; at < bytes.size() && bytes[at].start < subword.bytes.end; ++at) {
      overlaps = true;
      if (aligned.places[at].size() < subwords_per_token) {
        aligned.places[at].push_back(std::ssize(aligned.ids));
        wanted = true;
      }
    }
    if (wanted || !overlaps) {
      aligned.ids.push_back(subword.id);
    }
  }
  return aligned;
}

}  // namespace espalier::pretrained
