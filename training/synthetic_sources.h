#pragma once

#include <optional>
#include <vector>

#include "augment/config.h"
#include "augment/phrases.h"
#include "augment/template_rows.h"
#include "model/model_info.h"

namespace espalier {

/// What training makes new rows with, besides the labelled ones.
struct SyntheticSources {
  Phrases phrases = Phrases();
  /// Absent if the ontology has no template.
  std::optional<TemplateSampler> templates = std::nullopt;
  /// Several epochs' worth of the templates' rows, which stand for them wherever a model is fitted
  /// to its data: in its vocabulary, its tokeniser and its labels.
  std::vector<Record> template_sample = {};

  /// Takes the templates out of the ontology of `info`. Throws Error and its kinds.
  static SyntheticSources take_from(ModelInfo& info, const AugmentConfig& config,
                                    const std::vector<Record>& rows, Phrases phrases);
};

/// The commonest whole words of an English WordPiece vocabulary, if the model has one.
std::vector<std::string> dictionary_of(const ModelInfo& info, std::size_t most = 12'000);

/// Leaves one of the problems that each template has.
void keep_one_problem_per_template(std::vector<Problem>& problems);

}  // namespace espalier
