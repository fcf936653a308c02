#include "records/row_groups.h"

#include <map>

#include "records/each_slot.h"
#include "records/value_json.h"

namespace espalier {

std::optional<std::string> now_of(const Record& record) {
  std::optional<std::string> now = record.now;
  for_each_slot(record.frame, [&](const Domain&, const Intent&, const Slot& slot) {
    if (!now && slot.resolved && !slot.resolved->now.empty()) {
      now = slot.resolved->now;
    }
  });
  return now;
}

std::vector<std::vector<std::size_t>> group_by_options(const std::vector<Record>& records) {
  std::vector<std::vector<std::size_t>> groups;
  std::map<std::string, std::size_t> by_options;
  for (std::size_t row = 0; row < records.size(); ++row) {
    const Record& record = records[row];
    const std::string options = now_of(record).value_or("") +
                                (record.lists.empty() ? "" : print_json(write_lists(record.lists)));
    const auto [known, added] = by_options.try_emplace(options, groups.size());
    (added ? groups.emplace_back() : groups[known->second]).push_back(row);
  }
  return groups;
}

}  // namespace espalier
