#pragma once

#include <vector>

#include "model/model_info.h"
#include "records/record.h"
#include "training/wording.h"

// What a model learns from its rows before any weight: its words, and where tokens are cut.
namespace espalier {

/// Adds the words and the implied values of `located` that `info` lacks, and the words of the
/// phrases.
void learn_terms(const std::vector<Record>& located, const Wording& wording, ModelInfo& info);

/// Locates `rows`, and has the tokeniser of `info` learn where their spans have their edges.
std::vector<Record> locate_and_learn_edges(const std::vector<Record>& rows, ModelInfo& info,
                                           std::vector<Problem>& problems);

}  // namespace espalier
