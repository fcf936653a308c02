#pragma once

#include <cstdint>
#include <memory>

#include "engine/training_data.h"
#include "plugins/registry.h"

namespace espalier {

class Model;
class Optimizer;

/// A model in training, and its optimiser.
class Learner {
 public:
  /// Starts from `initial`, or from random weights if that is empty. Throws as Model does.
  Learner(const ModelInfo& info, const Registry& registry, const Blobs& initial,
          std::uint64_t seed);
  ~Learner();

  /// One update, at `share` of the peak rates. Its randomness follows from the seed and `step`,
  /// which counts from 1. Returns the batch's mean loss; throws Error if that is not finite.
  double learn(const Batch& batch, const Grammar& grammar, std::int64_t step, double share);

  Blobs weights(bool half) const;
  Blobs moments() const;
  void resume(const Blobs& weights, const Blobs& moments);

 private:
  std::uint64_t seed_;
  double word_dropout_;
  std::unique_ptr<Model> model_;
  std::unique_ptr<Optimizer> optimizer_;
};

}  // namespace espalier
