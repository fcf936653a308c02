#pragma once

#include <memory>

#include "engine/boundaries/boundary_tagger.h"
#include "engine/drafts/drafter.h"

namespace espalier {

/// The boundary tagger and the drafter, on one device. Threads may share one. A GPU's may throw
/// cuda::OutOfDeviceMemory.
class FirstStageNetwork {
 public:
  virtual ~FirstStageNetwork() = default;

  virtual TaggedTokens tag(const TaggerInput& input) const = 0;

  /// As Drafter::score, from what `tag` gave. Only for a model that has drafts.
  virtual DraftScores draft(const TaggedTokens& tagged, const DraftInputs& inputs,
                            float least) const = 0;
};

/// `weights` are as `take_boundary_weights` gives them. Throws ModelError if they are not those of
/// `info`, whose `layout` is given too.
std::unique_ptr<const FirstStageNetwork> make_cpu_first_stage(const ModelInfo& info,
                                                              const BoundaryLayout& layout,
                                                              const StoredTensors& weights,
                                                              Precision precision);

}  // namespace espalier
