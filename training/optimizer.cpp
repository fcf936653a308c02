#include "training/optimizer.h"

#include <torch/utils.h>
#include <cmath>

#include "espalier/layers.h"

namespace espalier {
namespace {

/// Lower layers know more general things, and keep more of them (Howard and Ruder 2018).
constexpr double slower_each_stage = 0.85;

/// Moves each of the matrices [k, r, c] close to the nearest one whose singular values are all 1,
/// by five steps of Muon's Newton-Schulz iteration.
torch::Tensor orthogonalize(const torch::Tensor& matrices) {
  const bool wide = matrices.size(1) < matrices.size(2);
  torch::Tensor x = wide ? matrices.mT().contiguous() : matrices;
  x = x / (torch::linalg_vector_norm(x, 2, {1, 2}, /*keepdim=*/true) + 1e-7);
  for (int step = 0; step < 5; ++step) {
    const auto gram = layers::matmul(x.mT(), x);
    const auto factor = layers::matmul(gram, gram).mul_(2.0315).sub_(gram, 4.775);
    factor.diagonal(0, 1, 2).add_(3.4445);
    x = layers::matmul(x, factor);
  }
  return wide ? x.mT() : x;
}

std::vector<torch::Tensor> gradients_of(const std::vector<torch::Tensor>& weights) {
  std::vector<torch::Tensor> gradients;
  gradients.reserve(weights.size());
  for (const torch::Tensor& weight : weights) {
    gradients.push_back(weight.grad().defined() ? weight.grad().contiguous()
                                                : torch::zeros_like(weight));
  }
  return gradients;
}

/// Scales the gradients down, if need be, so that together they have a norm of `most`.
void clip_gradients(const std::vector<torch::Tensor>& weights, double most) {
  std::vector<torch::Tensor> gradients;
  for (const torch::Tensor& weight : weights) {
    if (weight.grad().defined()) {
      gradients.push_back(weight.grad());
    }
  }
  const auto norm = torch::stack(torch::_foreach_norm(gradients)).norm();
  torch::_foreach_mul_(gradients, (most / (norm + 1e-6)).clamp_max(1));
}

}  // namespace

Optimizer::Optimizer(const torch::nn::Module& model,
                     const std::vector<std::vector<torch::Tensor>>& pretrained,
                     const OptimizerConfig& config)
    : config_(config), stages_(pretrained.size()) {
  // The weights that Muon leaves alone whatever their shape.
  std::map<const void*, Group*> placed;
  for (std::size_t stage = 0; stage < pretrained.size(); ++stage) {
    for (const torch::Tensor& weight : pretrained[stage]) {
      placed[weight.data_ptr()] = &stages_[stage];
    }
  }
  for (const auto& module : model.modules(/*include_self=*/false)) {
    if (const auto* embedding = module->as<torch::nn::Embedding>()) {
      placed[embedding->weight.data_ptr()] = &embeddings_;
    }
  }
  for (const auto& entry : model.named_parameters()) {
    const torch::Tensor& weight = entry.value();
    if (!weight.requires_grad()) {
      continue;
    }
    Group* const own = placed[weight.data_ptr()];
    const bool matrix =
        config.muon && own == nullptr && weight.dim() == 2 && std::ranges::min(weight.sizes()) >= 8;
    Group& plain = own != nullptr ? *own : others_;
    Group& group = matrix ? matrices_[weight.sizes().vec()] : plain;
    all_.push_back(weight);
    group.weights.push_back(weight);
    group.means.push_back(state_["mean." + entry.key()] = torch::zeros_like(weight));
    if (!matrix) {
      group.squares.push_back(state_["square." + entry.key()] = torch::zeros_like(weight));
    }
  }
}

void Optimizer::step(std::int64_t number, double share) {
  const torch::NoGradGuard no_gradients;
  clip_gradients(all_, config_.clip);
  adamw(embeddings_, number, share * config_.embedding_rate);
  adamw(others_, number, share * config_.learning_rate);
  for (double rate = share * config_.pretrained_rate; const Group& stage : stages_) {
    adamw(stage, number, rate);
    rate *= slower_each_stage;
  }
  for (const auto& [shape, group] : matrices_) {
    muon(group, share * config_.learning_rate);
  }
  for (torch::Tensor& weight : all_) {
    weight.mutable_grad().reset();
  }
}

void Optimizer::adamw(const Group& group, std::int64_t number, double rate) const {
  if (group.weights.empty()) {
    return;
  }
  const std::vector counts(group.weights.size(),
                           torch::scalar_tensor(number, all_.front().device()));
  torch::_fused_adamw_(group.weights, gradients_of(group.weights), group.means, group.squares, {},
                       counts, rate,
                       /*beta1=*/0.9, /*beta2=*/0.98, config_.weight_decay, /*eps=*/1e-8,
                       /*amsgrad=*/false, /*maximize=*/false);
}

void Optimizer::muon(const Group& group, double rate) const {
  constexpr double momentum = 0.95;
  const std::vector<torch::Tensor> directions = gradients_of(group.weights);
  torch::_foreach_mul_(group.means, momentum);
  torch::_foreach_add_(group.means, directions);
  torch::_foreach_add_(directions, group.means, momentum);  // Nesterov's look ahead
  const auto updates = orthogonalize(torch::stack(directions)).contiguous();
  // This gives an update the size of AdamW's, so that the two share a rate (Liu et al. 2025).
  const double scale =
      0.2 * std::sqrt(static_cast<double>(std::max(updates.size(1), updates.size(2))));
  torch::_foreach_mul_(group.weights, 1 - (rate * config_.weight_decay));
  torch::_foreach_sub_(group.weights, updates.unbind(), rate * scale);
}

}  // namespace espalier
