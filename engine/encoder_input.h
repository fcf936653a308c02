#pragma once

#include <span>

#include "espalier/native/plugin.h"
#include "grammar/inventory.h"
#include "text/utterance.h"
#include "text/vocabulary.h"

// The core's texts and ontology, as an encoder sees them.
namespace espalier {

using Utterances = std::span<const Utterance* const>;

native::TokenBatch make_batch(Utterances utterances, const Vocabulary& vocabulary);

/// Its items are the intents, then the slots, then the domains.
native::OntologyGraph make_graph(const Inventory& inventory, const Vocabulary& vocabulary);

}  // namespace espalier
