#include "io/strings.h"

#include <ranges>

namespace espalier {

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (const auto part : std::views::split(text, separator)) {
    parts.emplace_back(part.begin(), part.end());
  }
  return parts;
}

std::string join(const std::vector<std::string>& words, std::string_view separator) {
  std::string joined;
  std::string_view gap;
  for (const std::string& word : words) {
    joined.append(gap).append(word);
    gap = separator;
  }
  return joined;
}

}  // namespace espalier
