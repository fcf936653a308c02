#include "training/weight_average.h"

#include <torch/utils.h>

namespace espalier {

WeightAverage::WeightAverage(const NamedTensors& weights) {
  for (const auto& [name, weight] : weights) {
    if (weight.requires_grad()) {
      weights_.emplace(name, weight);
      means_.emplace(name, torch::zeros_like(weight));
    }
  }
}

void WeightAverage::add() {
  const torch::NoGradGuard no_gradients;
  const double share = 1 / count_.add_(1).item<double>();
  for (auto& [name, mean] : means_) {
    mean.lerp_(weights_.at(name), share);
  }
}

NamedTensors WeightAverage::in_place_of(NamedTensors weights) const {
  if (count_.item<double>() > 0) {
    for (const auto& [name, mean] : means_) {
      weights.at(name) = mean;
    }
  }
  return weights;
}

NamedTensors WeightAverage::state() const {
  NamedTensors all = {{"averaged_steps", count_}};
  for (const auto& [name, mean] : means_) {
    all.emplace("average." + name, mean);
  }
  return all;
}

}  // namespace espalier
