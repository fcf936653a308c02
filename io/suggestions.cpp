#include "io/suggestions.h"

#include <fmt/format.h>
#include <unicode/uchar.h>
#include <algorithm>
#include <array>
#include <bit>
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

/// Anything longer is no slip of the pen, and would take long to compare.
constexpr std::size_t longest_name = 256;

/// Edit distance, where swapping two neighbours is one edit. It gives up once that is `limit`.
int edit_distance(const std::u32string& a, const std::u32string& name, int limit) {
  std::array<std::array<int, longest_name + 1>, 3> rows;
  int* before = rows[0].data();
  int* above = rows[1].data();
  int* row = rows[2].data();
  std::iota(row, row + name.size() + 1, 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    std::swap(before, above);
    std::swap(above, row);
    int least = row[0] = static_cast<int>(i);
    for (std::size_t j = 1; j <= name.size(); ++j) {
      const int replace = above[j - 1] + (a[i - 1] == name[j - 1] ? 0 : 1);
      row[j] = std::min({replace, above[j] + 1, row[j - 1] + 1});
      if (i > 1 && j > 1 && a[i - 1] == name[j - 2] && a[i - 2] == name[j - 1]) {
        row[j] = std::min(row[j], before[j - 2] + 1);
      }
      least = std::min(least, row[j]);
    }
    if (least >= limit) {
      return limit;
    }
  }
  return row[name.size()];
}

}  // namespace

Spellings::Sketch::Sketch(const std::u32string& folded) : length(static_cast<int>(folded.size())) {
  for (const char32_t letter : folded) {
    // This keeps the digits apart from the Latin letters.
    const std::uint64_t bit = std::uint64_t{1} << ((letter + (letter < U'@' ? 16 : 0)) % 64);
    letters[1] |= letters[0] & bit;
    letters[0] |= bit;
  }
}

int Spellings::Sketch::least_distance(const Sketch& other) const {
  const auto count_beyond = [](const Sketch& one, const Sketch& another) {
    return std::popcount(one.letters[0] & ~another.letters[0]) +
           std::popcount(one.letters[1] & ~another.letters[1]);
  };
  // Each letter that is lost takes an edit, and so does each by which the text grows.
  return std::max(count_beyond(*this, other) + std::max(other.length - length, 0),
                  count_beyond(other, *this) + std::max(length - other.length, 0));
}

Spellings::Spellings(std::vector<std::string> names) : names_(std::move(names)) {
  for (const std::string& name : names_) {
    sketches_.emplace_back(folded_.emplace_back(folded_code_points(name)));
  }
}

std::optional<std::string> Spellings::closest(std::string_view name) const {
  std::optional<std::string> best;
  if (name.size() > longest_name) {
    return best;
  }
  const std::u32string wanted = folded_code_points(name);
  const Sketch sketch(wanted);
  int least = (sketch.length / 3) + 1;
  for (std::size_t at = 0; at < names_.size(); ++at) {
    if (sketch.least_distance(sketches_[at]) >= least) {
      continue;
    }
    if (const int distance = edit_distance(folded_[at], wanted, least); distance < least) {
      least = distance;
      best = names_[at];
    }
  }
  return best;
}

std::string suggestion(std::string_view name, const std::vector<std::string>& candidates) {
  const std::optional<std::string> meant = Spellings(candidates).closest(name);
  return meant ? fmt::format("; did you mean {}?", quote(*meant)) : "";
}

}  // namespace espalier
