#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "espalier/frame.h"
#include "pretrained/spec.h"
#include "text/word_map.h"

namespace espalier::pretrained {

struct Subword {
  std::int64_t id = 0;
  /// The bytes of the text that it stands for.
  Offsets bytes;
};

/// Gives the ids that the `tokenizers` library does, except that a text's own "[CLS]" stays text.
class Tokenizer {
 public:
  virtual ~Tokenizer() = default;

  /// In order, and without the ids that go before and after. `text` must be UTF-8.
  virtual std::vector<Subword> split(std::string_view text) const = 0;
};

std::unique_ptr<const Tokenizer> make_word_pieces(const TokenizerSpec& spec);

/// Throws ModelError if a byte or a merge is not in the vocabulary.
std::unique_ptr<const Tokenizer> make_byte_pairs(const TokenizerSpec& spec);

/// Throws ModelError unless each subword has a score.
std::unique_ptr<const Tokenizer> make_unigram(const TokenizerSpec& spec);

inline std::unique_ptr<const Tokenizer> make_tokenizer(const TokenizerSpec& spec) {
  if (!spec.scores.empty()) {
    return make_unigram(spec);
  }
  return spec.byte_pairs ? make_byte_pairs(spec) : make_word_pieces(spec);
}

/// Each subword's id. Of two that are alike, the later counts.
inline WordMap<std::int64_t> ids_of(const std::vector<std::string>& vocabulary) {
  WordMap<std::int64_t> ids(vocabulary.size());
  for (std::int64_t id = 0; const std::string& subword : vocabulary) {
    ids[subword] = id++;
  }
  return ids;
}

}  // namespace espalier::pretrained
