#pragma once

#include <filesystem>

#include "corpus/formats/agent.h"

namespace espalier {

/// Whether `folder` is an unpacked export of a Dialogflow agent.
bool is_dialogflow_agent(const std::filesystem::path& folder);

/// Reads an agent of Dialogflow ES or CX, in its default language. Throws Error if one of its files
/// is not JSON.
void read_dialogflow(const std::filesystem::path& folder, Agent& agent, Corpus& corpus);

}  // namespace espalier
