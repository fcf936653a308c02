#pragma once

#include <string_view>
#include <vector>

#include "grammar/grammar.h"
#include "records/record.h"

namespace espalier {

/// Whether any slot says where it was said. In such a frame a slot that does not was implied.
bool has_offsets(const Frame& frame);

/// The runs of whole tokens that fold to `folded`.
std::vector<TokenSpan> whole_occurrences(const Utterance& utterance, std::string_view folded);

/// `record` with token-aligned offsets on each value that was said, and the canonical value and no
/// offsets on each that was implied. Where a value occurs twice, the place that fits the other
/// slots wins. A span that cuts a token is widened, with a warning added to `problems`.
/// The record must be valid against the grammar's ontology.
Record locate(Record record, const Grammar& grammar, std::vector<Problem>& problems,
              const Tokenizer& tokenizer = {});

}  // namespace espalier
