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

/// `lists`, without their blank entries and synonyms.
std::vector<ValueList> without_blanks(std::vector<ValueList> lists);

/// `ontology`, which is a part of `model`, as a request with `lists` sees it. Blank entries and
/// synonyms are left out. Throws as `with_lists` does.
Ontology for_request(const Ontology& ontology, std::vector<ValueList> lists, const Ontology& model);

}  // namespace espalier
