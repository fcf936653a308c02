#include "training/teacher.h"

#include <set>

#include "engine/stream/pipeline.h"
#include "io/json_keys.h"
#include "records/each_slot.h"
#include "records/row_groups.h"

namespace espalier {

std::vector<Record> Teaching::sure_rows(double least) const {
  std::vector<Record> sure;
  for (auto confidence = confidences.begin(); const Record& row : rows) {
    if (*confidence++ >= least) {
      sure.push_back(row);
    }
  }
  return sure;
}

Teaching teach(const TrainingOptions& options, const std::vector<Record>& labelled) {
  std::set<std::string> seen = {""};
  for (const Record& row : labelled) {
    seen.insert(fold(row.input));
  }
  std::vector<Record> rows;
  std::ranges::copy_if(options.unlabelled, std::back_inserter(rows),
                       [&](const Record& row) { return seen.insert(fold(row.input)).second; });

  const TensorFile file = TensorFile::load(options.teacher);
  const ModelInfo info = ModelInfo::read(file);
  const Inference teacher(info, file.tensors, {.plugins = options.plugins}, options.accelerator);
  Teaching teaching{info.ontology, {}, {}};
  for (const std::vector<std::size_t>& group : group_by_options(rows)) {
    std::vector<std::string> texts;
    std::ranges::transform(group, std::back_inserter(texts),
                           [&](std::size_t row) { return rows[row].input; });
    const Record& first = rows[group.front()];
    std::vector<Outcome> outcomes;
    within_key(first.place, [&] {
      outcomes = parse_all(teacher.with({.lists = first.lists}), texts,
                           chunk_lines(teacher.device()), options.threads);
    });
    for (auto place = group.begin(); Outcome& outcome : outcomes) {
      Record& row = rows[*place++];
      if (auto* parse = std::get_if<Parse>(&outcome); parse != nullptr && !parse->truncated) {
        row.frame = std::move(parse->frame);
        // What a time comes to depends on the clock, and a resumed run must get the same rows.
        for_each_slot(row.frame,
                      [](const Domain&, const Intent&, Slot& slot) { slot.resolved.reset(); });
        teaching.rows.push_back(std::move(row));
        teaching.confidences.push_back(parse->confidence);
      }
    }
  }
  return teaching;
}

}  // namespace espalier
