#pragma once

#include <string>
#include <utility>
#include <vector>

namespace espalier {

/// Where a walk through a record stands. It costs nothing to keep until it is printed.
class TreePath {
 public:
  /// Goes to the array `key` of the current node.
  void push(const char* key) { steps_.emplace_back(key, -1); }
  /// Goes to that array's first element, or to its next.
  void advance() { ++steps_.back().second; }
  void pop() { steps_.pop_back(); }

  /// Such as `semantics[0].intents[1].slots`.
  std::string print() const {
    std::string text;
    for (const auto& [key, index] : steps_) {
      text.append(text.empty() ? "" : ".").append(key);
      text += index < 0 ? "" : '[' + std::to_string(index) + ']';
    }
    return text;
  }

 private:
  std::vector<std::pair<const char*, int>> steps_;
};

}  // namespace espalier
