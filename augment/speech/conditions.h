#pragma once

#include "augment/speech/plan.h"
#include "augment/speech/real_rows.h"

namespace espalier {

/// `made` is what `plan` gave under a condition or a delay. Gives those words to the slot for them,
/// or leaves the commands out. Returns false if the real rows are better placed to teach what it
/// means.
bool settle_condition(const Plan& plan, RealRows& real, SyntheticRow& made);

}  // namespace espalier
