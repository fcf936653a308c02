#pragma once

#include "corpus/formats/agent.h"
#include "io/lines.h"

// Snips NLU's data sets, with their entities. Values are left as they were said.
namespace espalier {

/// Throws Error if the file is not JSON, or has no intents.
void read_snips(LineReader& lines, Agent& agent, Corpus& corpus);

/// Declares the entity `name` by the settings that both of Snips' formats have. Returns it, and
/// whether its synonyms count. Throws InputError.
std::pair<Entity&, bool> declare_snips_entity(const std::string& name, const Json& settings,
                                              const std::string& place, Agent& agent,
                                              Corpus& corpus);

}  // namespace espalier
