#include "io/suggestions.h"

#include <gtest/gtest.h>

#include "support/random_cases.h"

namespace espalier::test {
namespace {

/// By its definition, with no short cut.
int edits_between(const std::string& a, const std::string& b) {
  std::vector table(a.size() + 1, std::vector<int>(b.size() + 1));
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      int& cell = table[i][j] = static_cast<int>(i + j);
      if (i > 0 && j > 0) {
        cell = std::min({table[i - 1][j] + 1, table[i][j - 1] + 1,
                         table[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      }
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        cell = std::min(cell, table[i - 2][j - 2] + 1);
      }
    }
  }
  return table.back().back();
}

TEST(Spellings, SuggestWhatComparingEveryNameWould) {
  RandomCases cases(1);
  const auto word = [&] {
    std::string letters(cases.below(12), ' ');
    std::ranges::generate(letters, [&] { return "aabc0p "[cases.below(7)]; });
    return letters;
  };
  std::vector<std::string> names(60);
  std::ranges::generate(names, word);
  const Spellings spellings(names);
  int suggested = 0;
  for (int round = 0; round < 500; ++round) {
    const std::string slip = word();
    const auto edits = [&](const std::string& name) { return edits_between(slip, name); };
    const std::string nearest = std::ranges::min(names, {}, edits);
    const bool is_close = edits(nearest) <= std::ssize(slip) / 3;
    ASSERT_EQ(spellings.closest(slip), is_close ? std::optional(nearest) : std::nullopt) << slip;
    suggested += is_close ? 1 : 0;
  }
  EXPECT_GT(suggested, 50);
}

}  // namespace
}  // namespace espalier::test
