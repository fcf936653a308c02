#pragma once

#include "corpus/formats/agent.h"
#include "io/lines.h"

namespace espalier {

/// Reads the interaction model of an Alexa skill. Its samples become templates, and the file's
/// name, such as en-US.json, gives the language. Throws Error if it is not such a model.
void read_alexa(LineReader& lines, Agent& agent, Corpus& corpus);

}  // namespace espalier
