#pragma once

#include <span>

#include "corpus/record.h"

namespace espalier {

/// Shares out the slots of rows that have them all under their first intent, in spoken order.
///
/// Such a row joins a sentence for each of its intents, in their order. The rows with one intent
/// show which words and slots each has, and the rest are cut where that fits best, which is nearly
/// always at an "and" or a comma.
void assign_slots(std::span<Record* const> rows);

}  // namespace espalier
