#pragma once

#include <filesystem>
#include <vector>

#include "espalier/parser.h"
#include "evaluation/evaluation.h"
#include "evaluation/nesting.h"

// Scoring a model, or a file of its parses, against gold rows.
namespace espalier {

/// When a typed value is right.
enum class Measure {
  resolved,  ///< If it resolves as the gold does.
  exact,     ///< Only in the gold's own words, as the papers count.
};

/// How a model is run.
struct ModelRun {
  ParserOptions options;
  int threads = 1;
  /// Whether to take its first choices, with no grammar.
  bool unconstrained = false;
  /// In its frames and in the gold ones, as they are compared.
  Nested nested = Nested::keep;
  /// Whether to parse the rows again in dressings that must not matter.
  bool checks_invariance = false;
  Measure measure = Measure::resolved;
};

/// Each row is parsed and scored under its own options. A row that cannot be adds to `problems`.
Evaluation evaluate_model(std::vector<Record> gold, const std::filesystem::path& model,
                          const ModelRun& run, std::vector<Problem>& problems);

/// `predictions` has one for each of `gold`.
Evaluation evaluate_predictions(std::vector<Record> gold, const Predictions& predictions,
                                const std::optional<Ontology>& ontology,
                                std::vector<Problem>& problems, Measure measure = Measure::resolved,
                                Nested nested = Nested::keep);

}  // namespace espalier
