#include "training/teacher.h"

#include <set>

#include "engine/stream/pipeline.h"
#include "records/each_slot.h"

namespace espalier {

Teaching teach(const TrainingOptions& options, const std::vector<Record>& labelled) {
  std::set<std::string> seen = {""};
  for (const Record& row : labelled) {
    seen.insert(fold(row.input));
  }
  std::vector<std::string> texts;
  std::ranges::copy_if(options.unlabelled, std::back_inserter(texts),
                       [&](const std::string& text) { return seen.insert(fold(text)).second; });

  const TensorFile file = TensorFile::load(options.teacher);
  const ModelInfo info = ModelInfo::read(file);
  const Inference teacher(info, file.tensors, {.plugins = options.plugins}, options.accelerator);
  const Device device = options.accelerator != nullptr ? Device::cuda : Device::cpu;
  Teaching teaching{info.ontology, {}, {}};
  for (auto text = texts.begin();
       Outcome& outcome : parse_all(teacher, texts, chunk_lines(device), options.threads)) {
    if (auto* parse = std::get_if<Parse>(&outcome); parse != nullptr && !parse->truncated) {
      // What a time comes to depends on the clock, and a resumed run must get the same rows.
      for_each_slot(parse->frame,
                    [](const Domain&, const Intent&, Slot& slot) { slot.resolved.reset(); });
      teaching.rows.push_back({*text, std::move(parse->frame), "the teacher's label"});
      teaching.confidences.push_back(parse->confidence);
    }
    ++text;
  }
  return teaching;
}

}  // namespace espalier
