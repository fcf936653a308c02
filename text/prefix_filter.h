#pragma once

#include <algorithm>
#include <bitset>
#include <cstdint>
#include <string_view>

namespace espalier {

/// A Bloom filter over the first bytes of some keys, so that most words cost no look-up.
class PrefixFilter {
 public:
  void add(std::string_view key) {
    for (std::size_t size = 1; size <= std::min(key.size(), longest); ++size) {
      bits_.set(place_of(key.substr(0, size)));
    }
  }

  /// False only if no key begins with `text`, which is not empty.
  bool may_begin_with(std::string_view text) const {
    return bits_[place_of(text.substr(0, longest))];
  }

 private:
  static constexpr std::size_t longest = 8;
  static constexpr int place_bits = 15;

  static std::size_t place_of(std::string_view bytes) {
    std::uint64_t packed = 0;
    for (const unsigned char byte : bytes) {
      packed = (packed << 8) | byte;
    }
    return (packed * 0x9E3779B97F4A7C15) >> (64 - place_bits);  // Fibonacci hashing.
  }

  std::bitset<std::size_t{1} << place_bits> bits_;
};

}  // namespace espalier
