#pragma once

#include <string_view>

#include "corpus/formats/rasa.h"
#include "io/lines.h"

// The formats that Rasa had before version 3.
namespace espalier {

/// Whether `head`, the start of a file, has a heading such as `## intent:greet`.
bool looks_like_rasa_markdown(std::string_view head);

void read_rasa_markdown(LineReader& lines, RasaReader& rasa, Corpus& corpus);

/// Throws Error if it is not JSON with `rasa_nlu_data`.
void read_rasa_json(LineReader& lines, RasaReader& rasa, Corpus& corpus);

}  // namespace espalier
