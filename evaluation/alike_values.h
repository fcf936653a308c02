#pragma once

#include <optional>
#include <string>
#include <vector>

#include "espalier/ontology.h"
#include "evaluation/predictions.h"
#include "values/now.h"

namespace espalier {

/// What the words of each slot of `intent`, which is one of `domain`'s, resolve to at `now`.
/// `ontology` has their types.
std::vector<std::optional<Resolved>> resolve_slots(const std::string& domain, const Intent& intent,
                                                   const Ontology& ontology, const Now& now);

/// `predictions`, in which each typed value that resolves as one of its gold row does has the words
/// of that one. A slot that `ontology` lacks has the type that it was predicted with.
Predictions with_gold_words(const std::vector<Record>& gold, Predictions predictions,
                            const Ontology& ontology);

}  // namespace espalier
