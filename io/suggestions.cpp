#include "io/suggestions.h"

#include <fmt/format.h>
#include <unicode/uchar.h>
#include <algorithm>
#include <numeric>

#include "io/quoting.h"
#include "io/unicode.h"

namespace espalier {
namespace {

std::u32string folded_code_points(std::string_view text) {
  std::u32string folded;
  for (std::size_t at = 0; at < text.size();) {
    folded += static_cast<char32_t>(u_tolower(next_code_point(text, at)));
  }
  return folded;
}

/// Edit distance, where swapping two neighbours is one edit.
std::size_t edit_distance(const std::u32string& a, const std::u32string& b) {
  std::vector<std::size_t> before(b.size() + 1);
  std::vector<std::size_t> above(b.size() + 1);
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    std::swap(before, above);
    std::swap(above, row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replace = above[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1);
      row[j] = std::min({replace, above[j] + 1, row[j - 1] + 1});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], before[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

std::optional<std::string> closest(std::string_view name,
                                   const std::vector<std::string>& candidates) {
  // Anything longer is no slip of the pen, and would take long to compare.
  constexpr std::size_t longest_name = 256;
  std::optional<std::string> best;
  if (name.size() > longest_name) {
    return best;
  }
  const std::u32string wanted = folded_code_points(name);
  std::size_t least = (wanted.size() / 3) + 1;
  for (const std::string& candidate : candidates) {
    const std::u32string folded = folded_code_points(candidate);
    if (folded.size() >= wanted.size() + least || wanted.size() >= folded.size() + least) {
      continue;
    }
    if (const std::size_t distance = edit_distance(wanted, folded); distance < least) {
      least = distance;
      best = candidate;
    }
  }
  return best;
}

std::string suggestion(std::string_view name, const std::vector<std::string>& candidates) {
  const std::optional<std::string> meant = closest(name, candidates);
  return meant ? fmt::format("; did you mean {}?", quote(*meant)) : "";
}

}  // namespace espalier
