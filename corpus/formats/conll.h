#pragma once

#include <string_view>

#include "corpus/corpus.h"
#include "io/lines.h"

namespace espalier {

/// Whether the file that begins with `head` has comment lines or numbered words, as xSID's do.
bool looks_like_conll(std::string_view head);

/// Reads rows with a word on each line, and its tag in the last column. The intent is in a comment
/// such as `# intent = weather/find`, or else in the column before the tag. The input is the
/// comment
/// `# text`, if the words spell that.
void read_conll(LineReader& lines, Corpus& corpus);

}  // namespace espalier
