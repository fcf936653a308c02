#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "espalier/error.h"

namespace espalier {

/// Decodes the code point at the byte `at` and moves past it. Negative if it is ill-formed.
std::int32_t next_code_point(std::string_view text, std::size_t& at);

/// The first byte of `text` that is not well-formed UTF-8, or `npos`.
ESPALIER_API std::size_t find_invalid_utf8(std::string_view text);

/// `text`, with `\uXXXX` for each character that would steer a terminal, break the line or reverse
/// what follows it.
ESPALIER_API std::string printable(std::string_view text);

/// `text` as a JSON string, which is how `.onto` files, brackets and messages all quote.
ESPALIER_API std::string quote(std::string_view text);

/// The inverse of `quote`. Throws Error if `literal` holds an unknown escape.
std::string unquote(std::string_view literal);

/// The candidate closest to `name`, if any is close.
std::optional<std::string> closest(std::string_view name,
                                   const std::vector<std::string>& candidates);

/// "; did you mean "x"?" for the candidate closest to `name`, or nothing if none is close.
ESPALIER_API std::string suggestion(std::string_view name,
                                    const std::vector<std::string>& candidates);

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

/// The parts of `text` between each `separator`. An empty text has none.
ESPALIER_API std::vector<std::string_view> split(std::string_view text, char separator);

/// `words` with `separator` between them.
ESPALIER_API std::string join(const std::vector<std::string>& words, std::string_view separator);

}  // namespace espalier
