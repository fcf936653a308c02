#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "espalier/error.h"

// "Did you mean" for misspelt names.
namespace espalier {

/// Names that are ready to be searched, as often as need be, for the one that a slip was meant as.
class Spellings {
 public:
  explicit Spellings(std::vector<std::string> names = {});

  const std::vector<std::string>& names() const { return names_; }

  /// The first of the closest to `name`, if any is close.
  std::optional<std::string> closest(std::string_view name) const;

 private:
  /// What rules out most names without a comparison of their letters.
  struct Sketch {
    explicit Sketch(const std::u32string& folded);

    /// No text with `other` as its sketch is fewer edits away than this.
    int least_distance(const Sketch& other) const;

    /// A bit for each letter that occurs, and in the second word for each that recurs.
    std::array<std::uint64_t, 2> letters = {};
    int length;
  };

  std::vector<std::string> names_;
  std::vector<std::u32string> folded_;
  std::vector<Sketch> sketches_;
};

/// "; did you mean "x"?" for the candidate closest to `name`, or nothing if none is close.
std::string suggestion(std::string_view name, const std::vector<std::string>& candidates);

/// The `name` of each of `items`.
template <typename Items>
std::vector<std::string> names_of(const Items& items) {
  std::vector<std::string> names;
  names.reserve(std::size(items));
  for (const auto& item : items) {
    names.emplace_back(item.name);
  }
  return names;
}

}  // namespace espalier
