#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/model_info.h"
#include "training/augment/phrases.h"
#include "training/augment/template_rows.h"

namespace espalier {

/// What training makes new rows with, besides the labelled ones.
struct Wording {
  Phrases phrases = Phrases();
  /// Absent if the ontology has no template.
  std::optional<TemplateSampler> templates = std::nullopt;
  /// Several epochs' worth of the templates' rows, which stand for them wherever a model is fitted
  /// to its data: in its vocabulary, its tokeniser and its labels.
  std::vector<Record> template_sample = {};

  /// Takes the templates out of the ontology of `info`. Throws Error and its kinds.
  static Wording take_from(ModelInfo& info, const std::vector<Record>& rows, Phrases phrases);
};

/// Leaves one of the problems that each template has.
void keep_one_problem_per_template(std::vector<Problem>& problems);

}  // namespace espalier
