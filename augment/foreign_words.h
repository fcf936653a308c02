#pragma once

#include <random>
#include <string>
#include <vector>

#include "records/record.h"

namespace espalier {

/// Rows to calibrate on, and never to train on: some of `located` that have an intent, with words
/// that no row has. Those come from `dictionary`, or are made up. There are `count` of each kind:
///
/// - A word that asks is replaced, as in a paraphrase. The label stays.
/// - An open value is replaced. The label has the new one.
/// - A clause is added, which stands for one that changes the request. The label is no action.
std::vector<Record> with_foreign_words(const std::vector<Record>& located, const Ontology& ontology,
                                       const std::vector<std::string>& dictionary, int count,
                                       std::mt19937_64& random);

}  // namespace espalier
