#pragma once

#include <string_view>

#include "corpus/formats/agent.h"
#include "io/lines.h"

namespace espalier {

/// Whether `head`, the start of a file, has a document for an intent or an entity.
bool looks_like_snips_yaml(std::string_view head);

/// Reads Snips NLU's YAML. Throws Error if it is not YAML.
void read_snips_yaml(LineReader& lines, Agent& agent, Corpus& corpus);

}  // namespace espalier
