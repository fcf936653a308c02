#pragma once

#include "espalier/frame.h"

namespace espalier {

/// `frame` without the intents that only describe a value, as TOPv2's `get contact` does "my
/// sister". Such an intent follows another, and each of its values is part of a value of an earlier
/// one. One that has no slots counts as nested if any earlier intent has a value.
Frame without_nested_intents(const Frame& frame);

}  // namespace espalier
