#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "espalier/error.h"

namespace espalier::pretrained {

/// How a language model cuts text into subwords.
struct TokenizerSpec {
  /// RoBERTa's byte pairs, rather than BERT's word pieces.
  bool byte_pairs = false;
  /// By id.
  std::vector<std::string> vocabulary;
  /// The ids that go before and after each text.
  std::int64_t first = 0;
  std::int64_t last = 0;

  // For word pieces.
  std::int64_t unknown = 0;
  bool lower_case = true;
  bool strip_accents = true;
  bool split_han = true;

  // For byte pairs. A merge is two subwords with a space between, and earlier ones go first.
  std::vector<std::string> merges;
  bool prefix_space = false;

  /// Each subword's log-probability. Only a Unigram tokeniser has them, and it uses `unknown` too.
  std::vector<double> scores = {};
};

/// All of a pretrained language model but its weights.
struct Spec {
  /// Its folder's, for people to know it by.
  std::string name;
  TokenizerSpec tokenizer;
  /// Rows of the table of subword vectors, and their width, which in ELECTRA is not the layers'.
  std::int64_t subwords = 0;
  std::int64_t subword_width = 0;
  /// How many subwords it can read at once, `first` and `last` included.
  std::int64_t positions = 0;
  std::int64_t width = 0;
  std::int64_t inner_width = 0;
  std::int64_t heads = 0;
  /// With 0 there are only the subwords' vectors, which know nothing of their context.
  std::int64_t layers = 0;
  double epsilon = 0;

  /// Throws ModelError if the sizes or the ids do not fit together.
  void check() const;

  /// Throws ModelError.
  static Spec parse(const std::string& json);
  std::string print() const;
};

}  // namespace espalier::pretrained
