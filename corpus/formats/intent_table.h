#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "corpus/corpus.h"
#include "io/lines.h"

namespace espalier {

/// The names of a table's columns. One that is not given is looked for under its usual names.
struct Columns {
  std::optional<std::string> text;
  std::optional<std::string> intent;
};

/// Whether `line` is a header with both columns under their usual names.
bool is_intent_header(std::string_view line);

/// Reads CSV or TSV with a text and an intent in each row, as BANKING77 has them. Throws Error if a
/// column is missing.
void read_intent_table(LineReader& lines, const Columns& columns, Corpus& corpus);

}  // namespace espalier
