#pragma once

#include <optional>

#include "grammar/validator.h"
#include "records/record.h"

namespace espalier {

/// The first reason why `record`'s own frame is not one of the ontology's, if there is any. Gold
/// data need not agree on `missing`, `resolved` and `candidates`, since a model never learns those.
std::optional<Violation> first_fault(const Record& record, const Validator& validator);

/// If `record` defers to lists, gives each of its values that the ontology has as a synonym the
/// entry that it stands for.
void resolve_synonyms(Record& record, const Validator& validator);

/// Why no parser of the ontology could get `record` right, if none could. Unlike `first_fault`, it
/// lets any intent of a flat record have each slot.
std::optional<Violation> why_inexpressible(const Record& record, const Validator& validator);

/// Why a model that cuts the input into `tokens` could not give one of the spans of `record`.
std::optional<Violation> why_unspannable(const Record& record, const Utterance& tokens,
                                         const Validator& validator);

}  // namespace espalier
