#pragma once

#include <span>

#include "espalier/plugin.h"
#include "grammar/inventory.h"
#include "text/utterance.h"
#include "text/vocabulary.h"

// The core's texts and ontology, as an encoder sees them.
namespace espalier {

TokenBatch make_batch(std::span<const Utterance* const> utterances, const Vocabulary& vocabulary);

/// Its items are the intents, then the slots, then the domains.
OntologyGraph make_graph(const Inventory& inventory, const Vocabulary& vocabulary);

}  // namespace espalier
