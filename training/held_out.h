#pragma once

#include <cstdint>
#include <vector>

#include "training/synthetic_sources.h"

// What a run without a dev set keeps back, to find out how its model does on new wording.
namespace espalier {

/// Takes that `share` of the distinct texts out of `rows`. Each intent keeps two rows, or all it
/// has.
std::vector<Record> hold_out_rows(std::vector<Record>& rows, double share, std::uint64_t seed);

struct HeldOutTemplates {
  std::size_t count = 0;
  /// Some of their sample.
  std::vector<Record> rows = {};
};

/// Takes that `share` of the templates out of `sources`, whose sample must be located. Each intent
/// keeps two, and each slot one that fills it, so that what is lost is only a wording.
HeldOutTemplates hold_out_templates(SyntheticSources& sources, double share, std::uint64_t seed);

}  // namespace espalier
