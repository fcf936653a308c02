#pragma once

#include <cstdint>
#include <limits>
#include <memory>

#include "decoder/cuda/gpu.h"
#include "plugins/registry.h"
#include "training/training_data.h"

namespace espalier {

class Model;
class Optimizer;

/// A model in training, and its optimiser.
class Learner {
 public:
  /// With random weights. It runs on `accelerator`, or on the CPU if that is null. Throws as Model
  /// does.
  Learner(const ModelInfo& info, const Registry& registry, std::uint64_t seed,
          const cuda::Accelerator* accelerator);
  ~Learner();

  // Before the first update, and in this order. They throw as in training/first_weights.h.
  void study(const TrainingData& data);
  void inherit(const ModelInfo& earlier, const Blobs& weights, const Registry& registry);
  void load_pretrained(const std::filesystem::path& folder, const pretrained::Spec& spec);

  /// One update, at `share` of the peak rates. Its randomness follows from the seed and `step`,
  /// which counts from 1. Returns the batch's mean loss; throws Error if that is not finite.
  /// A batch that the device has no room for is taken in pieces, whose gradients add up.
  double learn(const Batch& batch, const Grammar& grammar, std::int64_t step, double share);

  Blobs weights(bool half) const;
  Blobs moments() const;
  void resume(const Blobs& weights, const Blobs& moments);

 private:
  /// Leaves the gradients of the batch's mean loss, and returns that.
  double differentiate(const Batch& batch, const Grammar& grammar);

  std::uint64_t seed_;
  WordDropout word_dropout_;
  bool mixed_precision_;
  std::size_t largest_piece_ = std::numeric_limits<std::size_t>::max();
  std::unique_ptr<Model> model_;
  std::unique_ptr<Optimizer> optimizer_;
};

}  // namespace espalier
