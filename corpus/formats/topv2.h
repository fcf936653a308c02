#pragma once

#include "corpus/corpus.h"
#include "io/lines.h"

namespace espalier {

/// Flattens each row: a nested intent becomes a sibling, and a slot's value is all the words under
/// it. A row in which a slot has no words is left out, with a warning.
void read_topv2(LineReader& lines, Corpus& corpus);

/// The same for TOP's first version, whose rows have an utterance, its tokens and a parse.
void read_top(LineReader& lines, Corpus& corpus);

/// Whether `head`, the start of a file, has TOPv2's header or a parse after a tab.
bool has_top_parses(std::string_view head);

/// Whether most of those rows have their utterance where TOPv2 has a domain.
bool looks_like_first_top(std::string_view head);

}  // namespace espalier
