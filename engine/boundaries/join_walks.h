#pragma once

#include <span>

#include "decoder/search.h"
#include "engine/boundaries/segments.h"

namespace espalier {

/// An utterance's result, out of the result for each segment of its lattice. `whole` is the
/// automaton of the whole utterance.
///
/// A frame's probability is summed over the chains that give it. An intent is left out if an
/// earlier one has the same name and values, said in the very same places. A frame that would pass
/// `max_intents` or the limit on steps keeps the intents that come first, and is marked as
/// truncated.
SearchResult join_walks(const SegmentLattice& lattice, std::span<SearchResult> results,
                        const Automaton& whole, const SearchOptions& options, int max_intents);

}  // namespace espalier
