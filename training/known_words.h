#pragma once

#include "model/model_info.h"
#include "training/training_data.h"

namespace espalier {

/// What `info` knows already, and the words of `data`. `earlier` is the ontology of a model that is
/// being fine-tuned, or null. If that model accounted for no words of some intent, a few new rows
/// do not show all its ways of asking, so it still accounts for none.
KnownWords learn_known_words(const TrainingData& data, const ModelInfo& info,
                             const Ontology* earlier);

/// The share of new rows that can be expected to ask with a word that no row of their intent has.
/// It is Good and Turing's estimate: the share of rows that have a word to themselves.
double novelty_of(const TrainingData& data);

/// What `KnownWords::similar` should have, by the pretrained vectors among `weights`, if any.
std::string similar_words(const ModelInfo& info, const StoredTensors& weights);

}  // namespace espalier
