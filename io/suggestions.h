#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "espalier/error.h"

// "Did you mean" for misspelt names.
namespace espalier {

/// The candidate closest to `name`, if any is close.
std::optional<std::string> closest(std::string_view name,
                                   const std::vector<std::string>& candidates);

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
