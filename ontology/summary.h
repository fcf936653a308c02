#pragma once

#include <cstddef>
#include <string>

#include "espalier/ontology.h"

namespace espalier {

/// Such as "1 domain, 8 intents, 20 slots, 5 lists".
std::string summarize(const Ontology& ontology);

/// The sum of those numbers.
std::size_t count_items(const Ontology& ontology);

/// What is said when that is past its limit.
std::string too_many_items();

}  // namespace espalier
