#pragma once

#include <random>
#include <string>
#include <vector>

#include "records/record.h"

namespace espalier {

/// Rows to calibrate on, and never to train on: some of `located` that have an intent, with words
/// that no row has. Those come from `dictionary`, or are made up.
///
/// - A word that asks is replaced, as in a paraphrase. The label stays.
/// - An open value is replaced. The label has the new one.
/// - A clause is added. It stands either for one that changes the request, so that the label is no
///   action, or for a way of speaking that the rows happen to lack.
/// - All the words are replaced. The label is mostly no action, and else one that no parse has.
///
/// `novelty` is the share of harmless sentences that can be expected to have an unknown word. The
/// higher it is, the less such a word says against a frame.
std::vector<Record> with_foreign_words(const std::vector<Record>& located, const Ontology& ontology,
                                       const std::vector<std::string>& dictionary, double novelty,
                                       std::mt19937_64& random);

}  // namespace espalier
