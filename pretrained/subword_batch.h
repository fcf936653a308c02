#pragma once

#include <memory>
#include <span>
#include <vector>

#include "espalier/graph.h"
#include "espalier/native/tensor.h"
#include "pretrained/tokenizer.h"

namespace espalier::pretrained {

/// Of a token that has more subwords, such as a key held down, only the first are read.
inline constexpr int subwords_per_token = 16;

/// A batch of texts as a language model reads it, and the way back to Espalier's tokens.
struct SubwordBatch {
  std::vector<int> ids;
  /// The runs of `ids` that are read together. A text of more subwords than there are positions
  /// has several. Each also holds the ids that go before and after a text.
  std::vector<native::Segment> windows;
  /// Each token is a run of `members`, which are the places in `ids` of the subwords that overlap
  /// it.
  std::vector<int> members;
  std::vector<native::Segment> tokens;
};

class SubwordCutter {
 public:
  explicit SubwordCutter(const Spec& spec);

  /// Adds the text of `tokens` to `batch`.
  void append(std::span<const TokenText> tokens, SubwordBatch& batch) const;

 private:
  std::unique_ptr<const Tokenizer> tokenizer_;
  int first_;
  int last_;
  int positions_;
};

}  // namespace espalier::pretrained
