#pragma once

#include <span>

#include "records/record.h"

namespace espalier {

/// Whether a row names its intents in the order spoken.
enum class LabelOrder { spoken, any };

/// Shares out the slots of rows that have them all under their first intent, in spoken order.
///
/// Such a row joins a sentence for each of its intents. The rows with one intent
/// show which words and slots each has, and the rest are cut where that fits best, which is nearly
/// always at an "and" or a comma.
void assign_slots(std::span<Record* const> rows, LabelOrder order);

}  // namespace espalier
