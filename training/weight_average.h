#pragma once

#include "tensor/state_dict.h"

namespace espalier {

/// The mean of a model's weights over some of its steps (Izmailov et al. 2018). With few rows, it
/// depends less on the last batches than the last weights do.
class WeightAverage {
 public:
  /// It follows those of `weights` that are trained, which share their storage with the model's.
  explicit WeightAverage(const NamedTensors& weights);

  /// Counts the weights as they are now.
  void add();

  /// `weights`, with the means in their places if any step has been counted.
  NamedTensors in_place_of(NamedTensors weights) const;

  /// What a checkpoint keeps, sharing its storage.
  NamedTensors state() const;

 private:
  NamedTensors weights_;
  NamedTensors means_;
  torch::Tensor count_ = torch::zeros({1});
};

}  // namespace espalier
