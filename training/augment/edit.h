#pragma once

#include <string>

#include "records/record.h"
#include "text/utterance.h"

// Changes a located row's words, and keeps its slots on theirs.
namespace espalier {

/// The code points `offsets` of `input`.
std::string text_at(const std::string& input, Offsets offsets);

/// Puts `text` in the place of `span`, inside which no slot may have an edge.
void splice(Record& record, Offsets span, const std::string& text);

/// The same, unless `text` would run into a neighbouring token. Returns whether it did.
bool replace(Record& record, Offsets span, const std::string& text, TokenizerVersion version);

/// Whether no slot has an edge inside `span`.
bool is_free(const Frame& frame, Offsets span);

}  // namespace espalier
