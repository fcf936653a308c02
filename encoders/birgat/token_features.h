#pragma once

#include <array>

#include "espalier/graph.h"
#include "espalier/options.h"

namespace espalier::birgat {

/// The rows of one table whose sum is a token's first vector: its word, its prefix, its suffix, its
/// pair with the word before, and its shape. Hashed affixes stand in for unknown words, and hashed
/// pairs for the compounds that Chinese spreads over tokens.
class TokenFeatures {
 public:
  static constexpr int count = 5;
  /// Stands for the word before a text's first.
  static constexpr int no_word = -1;

  /// It takes the options `affixes` and `pairs`.
  TokenFeatures(const Options& given, int vocabulary_size);

  /// The words' rows come first, by id.
  int word_rows() const { return first_affix_; }
  int rows() const;

  std::array<int, count> operator()(const TokenText& token, int word, int previous_word) const;

 private:
  int first_affix_;
  int first_pair_;
  int first_shape_;
};

}  // namespace espalier::birgat
