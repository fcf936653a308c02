#pragma once

#include <map>
#include <vector>

#include "tensor/state_dict.h"
#include "training/config.h"

namespace espalier {

/// Muon (Jordan et al. 2024) for weight matrices, and AdamW for embeddings, for a pretrained model
/// and for all else.
class Optimizer {
 public:
  /// `pretrained` is some of the model's weights, in groups of which each learns more slowly than
  /// the one before.
  Optimizer(const torch::nn::Module& model,
            const std::vector<std::vector<torch::Tensor>>& pretrained,
            const OptimizerConfig& config);

  /// Applies the gradients at `share` of the peak rates, and clears them. `number` counts from 1.
  void step(std::int64_t number, double share);

  /// The moments, sharing their storage.
  const NamedTensors& state() const { return state_; }

 private:
  struct Group {
    std::vector<torch::Tensor> weights;
    std::vector<torch::Tensor> means;
    /// Only for AdamW.
    std::vector<torch::Tensor> squares;
  };

  void adamw(const Group& group, std::int64_t number, double rate) const;
  void muon(const Group& group, double rate) const;

  OptimizerConfig config_;
  std::vector<torch::Tensor> all_;
  Group embeddings_;
  Group others_;
  std::vector<Group> stages_;
  /// By shape, so that each group is orthogonalised in one batch.
  std::map<std::vector<std::int64_t>, Group> matrices_;
  NamedTensors state_;
};

}  // namespace espalier
