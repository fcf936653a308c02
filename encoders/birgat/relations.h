#pragma once

#include <span>

#include "espalier/graph.h"
#include "espalier/native/layers.h"

// Section 3.2.1: the relations whose vectors z all layers and heads share.
namespace espalier::birgat {

/// Two tokens are related by their distance, up to this far to either side.
inline constexpr int far = 4;
inline constexpr int distance_count = (2 * far) + 1;

/// Two items are related by their kinds, which gives three self-loops and both directions of
/// domain-intent, domain-slot and intent-slot.
inline constexpr int item_kind_count = 3;
inline constexpr int edge_kind_count = item_kind_count * item_kind_count;

/// The ontology's edges in both directions, and a self-loop for each item.
native::Edges item_edges(std::span<const OntologyItem> items, std::span<const OntologyEdge> edges);

}  // namespace espalier::birgat
