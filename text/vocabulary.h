#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "text/word_map.h"

namespace espalier {

/// Lets a map keyed by strings be searched with a view.
struct TextHash {
  using is_transparent = void;
  std::size_t operator()(std::string_view text) const {
    return std::hash<std::string_view>{}(text);
  }
};

template <typename Value>
using TextMap = std::unordered_map<std::string, Value, TextHash, std::equal_to<>>;

/// The folded tokens that a model has a vector for.
class Vocabulary {
 public:
  /// The id of every other token, and of padding.
  static constexpr std::int64_t unknown = 0;

  /// `words[i]` gets the id `i + 1`.
  explicit Vocabulary(const std::vector<std::string>& words)
      : size_(std::ssize(words) + 1), ids_(words.size()) {
    std::int64_t id = unknown;
    for (const std::string& word : words) {
      ids_.emplace(word, ++id);
    }
  }

  std::int64_t id(std::string_view token) const {
    const auto found = ids_.find(token);
    return found == ids_.end() ? unknown : found->second;
  }

  /// The number of ids, `unknown` included.
  std::int64_t size() const { return size_; }

 private:
  std::int64_t size_;
  WordMap<std::int64_t> ids_;
};

}  // namespace espalier
