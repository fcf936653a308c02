#pragma once

#include "corpus/corpus.h"
#include "io/lines.h"

namespace espalier {

/// Reads a data set of Snips NLU, with its entities. Values are left as they were said.
/// Throws Error if the file is not JSON, or has no intents.
void read_snips(LineReader& lines, Corpus& corpus);

}  // namespace espalier
