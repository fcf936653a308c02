#pragma once

#include <string>

#include "espalier/ontology.h"

namespace espalier {

/// Such as "1 domain, 9 intents, 28 slots, 10 lists".
ESPALIER_API std::string summarize(const Ontology& ontology);

}  // namespace espalier
