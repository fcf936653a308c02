#pragma once

#include <vector>

#include "model/model_info.h"
#include "records/record.h"
#include "training/config.h"
#include "training/synthetic_sources.h"

// What a model learns from its rows before any weight: its words, and where tokens are cut.
namespace espalier {

/// Adds the words and the implied values of `located` that `info` lacks, and perhaps the words of
/// the phrases.
void learn_terms(const std::vector<Record>& located, const SyntheticSources& sources,
                 const TrainingConfig& config, ModelInfo& info, bool with_phrases);

/// Locates `rows`, and has the tokeniser of `info` learn where their spans have their edges.
std::vector<Record> locate_and_learn_edges(const std::vector<Record>& rows,
                                           const TrainingConfig& config, ModelInfo& info,
                                           std::vector<Problem>& problems);

}  // namespace espalier
