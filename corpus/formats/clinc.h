#pragma once

#include <string_view>

#include "corpus/corpus.h"
#include "io/lines.h"

namespace espalier {

/// Whether `head` begins an object whose first key is a split, with pairs under it.
bool looks_like_clinc(std::string_view head);

/// Reads CLINC150's JSON, in which each split is an array of [text, intent]. The intent `oos` is
/// the empty frame. Throws Error if the file is not JSON.
void read_clinc(LineReader& lines, Corpus& corpus);

}  // namespace espalier
