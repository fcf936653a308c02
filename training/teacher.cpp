#include "training/teacher.h"

#include <set>

#include "engine/stream/pipeline.h"
#include "grammar/each_slot.h"
#include "records/record_json.h"
#include "records/row_request.h"

namespace espalier {

std::vector<Record> TeacherLabels::sure_rows(double least) const {
  std::vector<Record> sure;
  for (auto confidence = confidences.begin(); const Record& row : rows) {
    if (*confidence++ >= least) {
      sure.push_back(row);
    }
  }
  return sure;
}

TeacherLabels ask_teacher(const TrainingOptions& options, const std::vector<Record>& labelled) {
  std::set<std::string> seen = {""};
  for (const Record& row : labelled) {
    seen.insert(fold(row.input));
  }
  std::vector<Record> rows;
  std::ranges::copy_if(options.unlabelled, std::back_inserter(rows),
                       [&](const Record& row) { return seen.insert(fold(row.input)).second; });

  const TensorFile file = TensorFile::load(options.teacher);
  const ModelInfo info = ModelInfo::read(file);
  const Engine teacher(info, file.tensors, {.plugins = options.plugins}, {options.accelerator});
  TeacherLabels labels{info.ontology, {}, {}};
  for (auto next = rows.begin();
       Outcome& outcome : parse_all(teacher, requests_of(rows), options.threads)) {
    Record& row = *next++;
    if (const auto* error = std::get_if<InputError>(&outcome);
        error != nullptr && error->code() == invalid_options) {
      throw Error(row.place + ": " + error->what());
    }
    if (auto* parse = std::get_if<Parse>(&outcome); parse != nullptr && !parse->truncated) {
      row.frame = std::move(parse->frame);
      // What a time comes to depends on the clock, and a resumed run must get the same rows.
      for_each_slot(row.frame,
                    [](const Domain&, const Intent&, Slot& slot) { slot.resolved.reset(); });
      labels.rows.push_back(std::move(row));
      labels.confidences.push_back(parse->confidence);
    }
  }
  return labels;
}

}  // namespace espalier
