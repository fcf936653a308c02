#pragma once

#include <string>
#include <vector>

#include "espalier/ontology.h"

namespace espalier {

/// Adds `list` to `ontology` unless it is there, and returns its name, which changes if another
/// list has it.
std::string adopt_list(ValueList list, Ontology& ontology);

/// The part of `ontology` that `filters` name, each as DOMAIN or DOMAIN.INTENT.
/// Throws OntologyError for a filter that names nothing.
Ontology narrow(const Ontology& ontology, const std::vector<std::string>& filters);

/// `model`, with each slot also taking whatever `request` lets it take.
/// Throws OntologyError if `request` has a domain, intent or slot that `model` lacks.
Ontology widen(const Ontology& model, const Ontology& request);

}  // namespace espalier
