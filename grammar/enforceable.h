#pragma once

#include "espalier/ontology.h"

namespace espalier {

/// Throws OntologyError for what a grammar could not enforce: a list that is not there, a required
/// slot that takes no value, a blank value, words that mean two values in one slot, or a size past
/// its limit.
void check_enforceable(const Ontology& ontology);

}  // namespace espalier
