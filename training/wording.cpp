#include "training/wording.h"

#include <set>

#include "ontology/narrow.h"

namespace espalier {

Wording Wording::take_from(ModelInfo& info, const std::vector<Record>& rows, Phrases phrases) {
  constexpr int sampled_epochs = 4;
  Wording wording{std::move(phrases)};
  const auto rows_each = static_cast<int>(info.options.integer("template_rows", 0, 10'000));
  Ontology bare = without_templates(info.ontology);
  if (bare != info.ontology && rows_each > 0) {
    std::mt19937_64 random(rows.size());
    wording.template_sample = wording.templates.emplace(info.ontology, wording.phrases, rows)
                                  .sample(sampled_epochs * rows_each, random);
  }
  info.ontology = std::move(bare);
  return wording;
}

void keep_one_problem_per_template(std::vector<Problem>& problems) {
  std::set<std::string> seen;
  std::erase_if(problems, [&](const Problem& problem) {
    return problem.place.starts_with("template ") && !seen.insert(problem.place).second;
  });
}

}  // namespace espalier
