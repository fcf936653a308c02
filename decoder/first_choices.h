#pragma once

#include "decoder/search.h"

namespace espalier {

/// Takes the scorer's likeliest action at each step, with no regard for the ontology or for the
/// order of slots. Only a walk's shape is kept, since without it nothing could be read as a frame.
/// A walk that reaches a limit is cut there, and marked as malformed.
std::vector<Walk> first_choices(std::span<const Masks> utterances, Scorer& scorer, int max_steps);

}  // namespace espalier
