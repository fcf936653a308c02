#pragma once

#include <string_view>
#include <vector>

#include "corpus/formats.h"

// Rows for writing by hand, such as `turn_on: switch on the [kettle](device)`. docs/data.md has the
// notation.
namespace espalier {

/// Whether the first line of `head` that is no comment begins with an intent and a colon.
bool looks_like_inline_rows(std::string_view head);

void read_inline_rows(LineReader& lines, const ReaderContext& context);

/// Moves each intent whose domain was left out into the one domain of `ontology` that has it.
void place_in_domains(const Ontology& ontology, std::vector<Record>& rows);

}  // namespace espalier
