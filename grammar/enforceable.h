#pragma once

#include "espalier/ontology.h"

namespace espalier {

/// In a file, a required slot with an empty list is a slip. In a request, it is a user who has no
/// contacts yet, and the slot is then always missing.
enum class EmptyLists { refused, allowed };

/// Throws OntologyError for what a grammar could not enforce: a list that is not there, a required
/// slot that takes no value, a blank value, a type that the language lacks, or a size past its
/// limit.
void check_enforceable(const Ontology& ontology, EmptyLists empty_lists = EmptyLists::refused);

/// `list`, without its blank entries and synonyms.
ValueList without_blanks(ValueList list);

}  // namespace espalier
