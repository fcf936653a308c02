#pragma once

#include "espalier/ontology.h"
#include "io/json.h"

namespace espalier::server {

/// All of `ontology`, under the names that its fields have in ontology.h.
Json write_ontology(const Ontology& ontology);

}  // namespace espalier::server
