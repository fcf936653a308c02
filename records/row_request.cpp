#include "records/row_request.h"

#include "grammar/each_slot.h"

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

std::vector<Request> requests_of(std::span<const Record> rows) {
  std::vector<Request> requests;
  requests.reserve(rows.size());
  for (const Record& row : rows) {
    requests.push_back({row.input, {.only = row.only, .lists = row.lists, .now = now_of(row)}});
  }
  return requests;
}

}  // namespace espalier
