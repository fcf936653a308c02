#pragma once

#include <vector>

#include "records/record.h"

// Some corpora, such as MixATIS and MixSNIPS, are made by joining a few thousand sentences again
// and again. Training on them as they are spends its time on repeats, and hides which words are
// rare.
namespace espalier {

/// Each distinct request of `rows`, once, with its commonest frame. A request is cut off either end
/// of a row if it also occurs by itself, and what is left means the same alone.
std::vector<Record> distinct_requests(std::vector<Record> rows);

}  // namespace espalier
