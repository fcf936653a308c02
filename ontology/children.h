#pragma once

#include <set>
#include <string>
#include <vector>

#include "espalier/ontology.h"

// The intents and groups that slots hold.
namespace espalier {

/// Whether any slot may hold one.
bool has_children(const Ontology& ontology);

/// The names of all that the slots of `parents` may hold, at any depth. They are of `domain`.
std::set<std::string> descendants_of(std::vector<const IntentSpec*> parents,
                                     const DomainSpec& domain);

/// Throws OntologyError if `intent` has a slot for a child, and too many slots for that.
void check_parent_size(const IntentSpec& intent);

/// Throws OntologyError if a slot takes nothing but a child, which the tagger `encoder` cannot
/// give.
void check_taggable(const Ontology& ontology, const std::string& encoder);

}  // namespace espalier
