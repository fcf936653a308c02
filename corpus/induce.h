#pragma once

#include <vector>

#include "corpus/record.h"
#include "espalier/ontology.h"

namespace espalier {

/// The ontology that `records` imply. Every slot takes any span, and a list of the values that
/// were implied, or said in other words, for that slot anywhere in its domain. A slot is
/// `repeated` where it was seen so, and never `required`.
/// Throws Error if no record has an intent.
ESPALIER_API Ontology induce(const std::vector<Record>& records);

}  // namespace espalier
