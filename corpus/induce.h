#pragma once

#include <vector>

#include "corpus/entities.h"
#include "espalier/ontology.h"
#include "records/record.h"
#include "text/utterance.h"

namespace espalier {

/// The ontology that `records` imply. Every slot takes any span, the values that were implied for
/// it anywhere in its domain, and the synonyms that its intent's rows have as `raw`. A slot is
/// given the types of its `resolved` values, is `repeated` where it was seen so, and is never
/// `required`. In a flat record, each intent gets all of the row's slots. A slot that one of
/// `entities` fills takes what that declares instead. The data's templates come first, and grow to
/// fit the records. Throws Error if there is no intent, and OntologyError past a limit.
Ontology induce(const std::vector<Record>& records, const Entities& entities = {});

}  // namespace espalier
