#pragma once

#include <string>

#include "corpus/corpus.h"

namespace espalier {

/// Gives `entity` the RE2 pattern `source`, or else warns that it is left out.
void add_pattern(const std::string& source, Entity& entity, const std::string& place,
                 Corpus& corpus);

/// The same for a regular expression of Python's or .NET's, where `\w`, `\d` and `\s` know all of
/// Unicode.
void add_foreign_pattern(const std::string& source, Entity& entity, const std::string& place,
                         Corpus& corpus);

}  // namespace espalier
