#include "augment/sample.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace espalier {

std::vector<std::size_t> shuffled_places(std::size_t count, std::mt19937_64& random) {
  std::vector<std::size_t> places;
  while (places.size() < count) {
    places.push_back(places.size());
    std::swap(places.back(), places[random() % places.size()]);
  }
  return places;
}

double draw_number(const TypeRule& range, std::mt19937_64& random) {
  // How far numbers are drawn where a range is open.
  constexpr double usual_reach = 100;
  const double least =
      std::isinf(range.least) ? std::min(0.0, range.most - usual_reach) : range.least;
  const double most = std::isinf(range.most) ? std::max(0.0, least) + usual_reach : range.most;
  if (std::ceil(least) > most) {
    return std::lerp(least, most, static_cast<double>(random() % 5) / 4);
  }
  const auto count = static_cast<std::uint64_t>(std::min(most - least, 1e9)) + 1;
  const double whole = std::ceil(least) + static_cast<double>(random() % count);
  const double drawn = std::min(whole + (chance(0.08, random) ? 0.5 : 0), most);
  return range.type == ValueType::integer ? std::floor(drawn) : drawn;
}

std::vector<Record> spread_sample(const std::vector<Record>& records, std::size_t count) {
  std::map<std::pair<std::string, std::string>, std::vector<const Record*>> by_intent;
  for (const Record& record : records) {
    const std::vector<Domain>& domains = record.frame.domains;
    const bool none = domains.empty() || domains[0].intents.empty();
    by_intent[{none ? "" : domains[0].name, none ? "" : domains[0].intents[0].name}].push_back(
        &record);
  }
  // An intent's turn comes as often as the square root of its number of rows.
  std::vector<std::pair<double, const Record*>> turns;
  std::mt19937_64 random(records.size());
  for (auto& [intent, rows] : by_intent) {
    for (std::size_t taken = 0; taken < rows.size(); ++taken) {
      std::swap(rows[taken], rows[taken + (random() % (rows.size() - taken))]);
      turns.emplace_back(static_cast<double>(taken) / std::sqrt(rows.size()), rows[taken]);
    }
  }
  std::ranges::stable_sort(turns, {}, [](const auto& turn) { return turn.first; });
  std::vector<Record> sample;
  for (const auto& [time, record] : turns) {
    if (sample.size() < count) {
      sample.push_back(*record);
    }
  }
  return sample;
}

std::vector<std::size_t> balanced_places(std::span<const Record> records, double balance) {
  constexpr double most_repeats = 16;
  std::map<std::pair<std::string, std::string>, double> counts;
  const auto for_each_count = [&](const Record& record, const auto& visit) {
    if (record.frame.empty()) {
      visit(counts[{}]);
    }
    for (const Domain& domain : record.frame.domains) {
      for (const Intent& intent : domain.intents) {
        visit(counts[{domain.name, intent.name}]);
      }
    }
  };
  double commonest = 1;
  for (const Record& record : records) {
    for_each_count(record, [&](double& count) { commonest = std::max(commonest, ++count); });
  }
  std::vector<std::size_t> places;
  for (std::size_t place = 0; const Record& record : records) {
    double rarest = commonest;
    for_each_count(record, [&](double count) { rarest = std::min(rarest, count); });
    const double repeats = std::min(std::pow(commonest / rarest, balance), most_repeats);
    places.insert(places.end(), std::lround(repeats), place++);
  }
  return places;
}

}  // namespace espalier
