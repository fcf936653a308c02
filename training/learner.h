#pragma once

#include <cstdint>
#include <limits>
#include <memory>

#include "decoder/gpu.h"
#include "plugins/registry.h"
#include "training/training_data.h"

namespace espalier {

class BoundaryLearner;
class Model;
class Optimizer;
class WeightAverage;

/// A model in training, and its optimiser.
class Learner {
 public:
  /// With random weights. It runs on `accelerator`, or on the CPU if that is null. Throws as Model
  /// does.
  Learner(const ModelInfo& info, const TrainingConfig& config, const Registry& registry,
          std::uint64_t seed, const cuda::Accelerator* accelerator);
  ~Learner();

  // Before the first update, and in this order. They throw as in initial_weights.h and
  // pretrained_source.h.
  void show_labels(const TrainingData& data);
  void inherit(const ModelInfo& earlier, StoredTensors weights, const Registry& registry,
               bool with_drafts);
  void load_pretrained(const std::filesystem::path& source, const pretrained::Spec& spec);

  /// One update, at `share` of the peak rates. Its randomness follows from the seed and `step`,
  /// which counts from 1. Returns the batch's mean loss; throws Error if that is not finite.
  /// A batch that would take too much memory is taken in pieces, whose gradients add up.
  double learn(const Batch& batch, const Grammar& grammar, std::int64_t step, double share);

  /// One update of the boundary tagger, if the model has one, to follow that of the same `step`.
  void learn_boundaries(std::vector<BoundaryExample> examples, const Grammar& grammar,
                        std::int64_t step, double share);

  /// Counts the present weights towards their average. The option `average` must be above 0.
  void add_to_average();

  StoredTensors weights(bool half) const;
  /// The same, until some have been counted.
  StoredTensors averaged_weights(bool half) const;
  StoredTensors moments() const;
  void resume(const StoredTensors& weights, const StoredTensors& moments);

 private:
  /// How many examples of `batch` to take at once.
  std::size_t piece_size(const Batch& batch, const Inventory& inventory) const;

  /// Leaves the gradients of the batch's mean loss, and returns that.
  double differentiate(const Batch& batch, const Grammar& grammar);

  std::uint64_t seed_;
  WordDropout word_dropout_;
  bool mixed_precision_;
  std::size_t largest_piece_ = std::numeric_limits<std::size_t>::max();
  /// Whether each utterance has its own item vectors.
  bool items_vary_ = false;
  std::unique_ptr<Model> model_;
  std::unique_ptr<Optimizer> optimizer_;
  /// Null if the model has no boundary tagger.
  std::unique_ptr<BoundaryLearner> boundaries_;
  std::unique_ptr<WeightAverage> average_;
};

/// Sets how many threads one libtorch operation may use, throughout the process.
void set_tensor_threads(int threads);

}  // namespace espalier
