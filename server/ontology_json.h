#pragma once

#include "corpus/json.h"
#include "espalier/ontology.h"

namespace espalier::server {

/// All of `ontology`, under the names that its fields have in ontology.h.
Json write_ontology(const Ontology& ontology);

}  // namespace espalier::server
