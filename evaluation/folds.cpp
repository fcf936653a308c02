#include "evaluation/folds.h"

#include <fmt/format.h>
#include <algorithm>
#include <map>
#include <random>
#include <tuple>

#include "text/utterance.h"

namespace espalier {

std::vector<int> assign_folds(const std::vector<Record>& rows, int folds, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  // By first intent, and within that at random.
  std::vector<std::tuple<std::string, std::uint64_t, std::size_t>> order;
  for (std::size_t row = 0; const Record& record : rows) {
    const std::vector<Domain>& domains = record.frame.domains;
    const bool none = domains.empty() || domains[0].intents.empty();
    order.emplace_back(none ? "" : domains[0].intents[0].name, random(), row++);
  }
  std::ranges::sort(order);
  std::map<std::string, int> of_text;
  std::vector<int> of_row(rows.size());
  for (const auto& [intent, draw, row] : order) {
    const auto next = static_cast<int>(of_text.size() % folds);
    of_row[row] = of_text.emplace(fold(rows[row].input), next).first->second;
  }
  if (std::ssize(of_text) < folds) {
    throw Error(fmt::format("{} folds need as many distinct rows, and the data has {}", folds,
                            of_text.size()));
  }
  return of_row;
}

}  // namespace espalier
