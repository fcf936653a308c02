#pragma once

#include "corpus/corpus.h"
#include "io/lines.h"

namespace espalier {

/// Flattens each row: a nested intent becomes a sibling, and a slot's value is all the words under
/// it. A row in which a slot has no words is left out, with a warning.
void read_topv2(LineReader& lines, Corpus& corpus);

}  // namespace espalier
