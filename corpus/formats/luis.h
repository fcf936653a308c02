#pragma once

#include "corpus/formats/agent.h"
#include "io/lines.h"

namespace espalier {

/// Reads the JSON export of a LUIS app, or a file of utterances for its batch tests.
/// Throws Error if it is not JSON.
void read_luis(LineReader& lines, Agent& agent, Corpus& corpus);

}  // namespace espalier
