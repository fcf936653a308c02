#pragma once

#include "corpus/formats/rasa.h"
#include "io/lines.h"

namespace espalier {

/// Reads any of a Rasa project's YAML files. One that is not YAML gets a warning, if it has no
/// examples and is `one_of_several`. Otherwise that throws Error.
void read_rasa_yaml(LineReader& lines, bool one_of_several, RasaReader& rasa, Corpus& corpus);

}  // namespace espalier
