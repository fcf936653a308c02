#pragma once

#include "engine/stream/input_rows.h"
#include "espalier/parser.h"

namespace espalier {

/// The record that answers `row`, as JSON on one line, with the row's own keys kept. It has the key
/// `alternatives` only if the row's own `n_best`, or else this one, is over 1.
std::string result_record(const InputRow& row, const Outcome& outcome, int n_best = 1);

}  // namespace espalier
