#include <algorithm>
#include <map>

#include "augment/sample.h"
#include "training/plan.h"
#include "training/trainer.h"

namespace espalier {

std::vector<Record> preview(const std::vector<Record>& rows, TrainingOptions options,
                            std::size_t count, TrainingObserver& observer) {
  const Registry registry = registry_for(options);
  TrainingPlan plan = make_plan(rows, options, registry);
  report(plan, observer);
  const std::vector<Record> synthetic =
      plan.data.synthetic_rows(plan.data.make_epoch(epoch_seed(options.seed, 0), 1));
  std::mt19937_64 random(options.seed);
  std::map<std::string, int> seen;
  std::multimap<std::pair<int, std::string>, const Record*> turns;
  for (const std::size_t place : shuffled_places(synthetic.size(), random)) {
    const Record& row = synthetic[place];
    turns.emplace(std::pair(seen[row.kind]++, row.kind), &row);
  }
  std::vector<Record> sample;
  for (auto turn = turns.begin(); turn != turns.end() && sample.size() < count; ++turn) {
    sample.push_back(*turn->second);
  }
  std::ranges::stable_sort(sample, {}, &Record::kind);
  return sample;
}

}  // namespace espalier
