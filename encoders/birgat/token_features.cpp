#include "birgat/token_features.h"

#include <xxhash.h>
#include <algorithm>
#include <span>

namespace espalier::birgat {
namespace {

constexpr int affix_length = 3;
constexpr int longest_number = 5;
constexpr int shape_count = 2 * (longest_number + 1);

bool continues_code_point(char byte) {
  return (byte & 0xC0) == 0x80;
}

std::string_view prefix_of(std::string_view word) {
  std::size_t end = 0;
  for (int taken = 0; taken < affix_length && end < word.size(); ++taken) {
    do {
      ++end;
    } while (end < word.size() && continues_code_point(word[end]));
  }
  return word.substr(0, end);
}

std::string_view suffix_of(std::string_view word) {
  std::size_t start = word.size();
  for (int taken = 0; taken < affix_length && start > 0; ++taken) {
    do {
      --start;
    } while (continues_code_point(word[start]));
  }
  return word.substr(start);
}

/// Whether a space comes before the token, and its length if it is a number.
int shape_of(const TokenText& token) {
  const bool number = token.folded[0] >= '0' && token.folded[0] <= '9';
  const int digits = number ? std::min(static_cast<int>(token.folded.size()), longest_number) : 0;
  return (2 * digits) + (token.after_space ? 1 : 0);
}

int bucket(const auto& values, std::uint64_t seed, int buckets) {
  const auto bytes = std::as_bytes(std::span(values));
  return static_cast<int>(XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed) % buckets);
}

}  // namespace

TokenFeatures::TokenFeatures(const Options& given, int vocabulary_size)
    : first_affix_(vocabulary_size),
      first_pair_(first_affix_ + given.integer("affixes", 1, 1 << 20)),
      first_shape_(first_pair_ + given.integer("pairs", 1, 1 << 20)) {}

int TokenFeatures::rows() const {
  return first_shape_ + shape_count;
}

std::array<int, TokenFeatures::count> TokenFeatures::operator()(const TokenText& token, int word,
                                                                int previous_word) const {
  const int affixes = first_pair_ - first_affix_;
  const int pairs = first_shape_ - first_pair_;
  // The hash is of these very bytes, so stored models depend on their type.
  const std::array<std::int64_t, 2> pair = {previous_word, word};
  return {word, first_affix_ + bucket(prefix_of(token.folded), 1, affixes),
          first_affix_ + bucket(suffix_of(token.folded), 2, affixes),
          first_pair_ + bucket(pair, 3, pairs), first_shape_ + shape_of(token)};
}

}  // namespace espalier::birgat
