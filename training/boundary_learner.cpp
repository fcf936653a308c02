#include "training/boundary_learner.h"

#include <torch/utils.h>

namespace espalier {
namespace {

NamedTensors with_boundary_prefix(const NamedTensors& tensors) {
  NamedTensors renamed;
  for (const auto& [name, tensor] : tensors) {
    renamed.emplace(std::string(BoundaryLayout::prefix) + name, tensor);
  }
  return renamed;
}

}  // namespace

BoundaryLearner::Network::Network(const BoundaryLayout& layout, torch::Device device)
    : embedding(register_module("embedding", torch::nn::Embedding(layout.rows(), layout.width))),
      lstm(register_module("lstm", layers::BiLstm(layout.width, 2 * layout.width))),
      output(register_module("output", layers::Linear(2 * layout.width, boundary_tag_count))),
      dressing(register_module("dressing", layers::Linear(2 * layout.width, 1))) {
  // A row that training never meets should say little.
  torch::nn::init::normal_(embedding->weight, 0, 0.1);
  to(device);
}

torch::Tensor BoundaryLearner::Network::forward(const torch::Tensor& rows,
                                                const torch::Tensor& lengths) {
  const torch::Tensor tokens = torch::dropout(embedding(rows).sum(2), 0.1, /*train=*/true);
  return lstm(tokens, lengths);
}

BoundaryLearner::BoundaryLearner(const ModelInfo& info, const OptimizerConfig& config,
                                 torch::Device device)
    : device_(device), layout_(info), network_(layout_, device), optimizer_(network_, {}, config) {}

void BoundaryLearner::inherit(const ModelInfo& earlier, const StoredTensors& weights) {
  const torch::NoGradGuard no_gradients;
  NamedTensors targets = state_of(network_);
  torch::Tensor& table = targets.at("embedding.weight");
  table = table.narrow(0, 0, BoundaryLayout(earlier).rows());
  // An earlier tagger may not have learnt what dressing is.
  std::erase_if(targets, [&](const auto& entry) {
    return entry.first.starts_with("dressing.") && !weights.contains(entry.first);
  });
  restore(weights, targets);
}

torch::Tensor BoundaryLearner::summed_loss(std::span<const BoundaryExample> examples,
                                           const WordDropout& dropout) {
  constexpr std::int64_t ignored = -100;
  const std::int64_t count = std::ssize(examples);
  const std::int64_t longest = examples.back().utterance.size();
  const auto rows =
      torch::zeros({count, longest, BoundaryLayout::features_per_token}, torch::kLong);
  const auto tags = torch::full({count, longest}, ignored, torch::kLong);
  const auto dressing = torch::zeros({count, longest});
  const auto draws = torch::rand({count, longest});
  auto row_at = rows.accessor<std::int64_t, 3>();
  auto tag_at = tags.accessor<std::int64_t, 2>();
  auto dressing_at = dressing.accessor<float, 2>();
  const auto draw_at = draws.accessor<float, 2>();
  std::vector<std::int64_t> lengths;
  for (const auto& [utterance, counts, gold, undressed] : examples) {
    const std::int64_t text = std::ssize(lengths);
    for (int token = 0; token < utterance.size(); ++token) {
      const bool hidden = draw_at[text][token] < dropout.chance(counts[token]);
      std::ranges::copy(layout_.features(utterance, token, hidden), row_at[text][token].data());
      tag_at[text][token] = static_cast<std::int64_t>(gold[token]);
      dressing_at[text][token] = token < undressed.first || token > undressed.last ? 1 : 0;
    }
    lengths.push_back(utterance.size());
  }
  const torch::Tensor states =
      network_.forward(rows.to(device_), torch::tensor(lengths, device_)).flatten(0, 1);
  const torch::Tensor gold_tags = tags.flatten().to(device_);
  return torch::cross_entropy_loss(network_.output(states), gold_tags, {}, at::Reduction::Sum) +
         torch::binary_cross_entropy_with_logits(
             network_.dressing(states).flatten(), dressing.flatten().to(device_),
             (gold_tags != ignored).to(torch::kFloat), {}, at::Reduction::Sum);
}

void BoundaryLearner::learn(std::vector<BoundaryExample> examples, const WordDropout& dropout,
                            std::int64_t step, double share) {
  // A join is many times as long as a single request, so a CPU takes like lengths together.
  const std::size_t piece_size = device_.is_cpu() ? 48 : examples.size();
  std::ranges::stable_sort(examples, {},
                           [](const BoundaryExample& example) { return example.utterance.size(); });
  for (std::span rest(examples); !rest.empty();) {
    const std::span piece = rest.last(std::min(piece_size, rest.size()));
    rest = rest.first(rest.size() - piece.size());
    (summed_loss(piece, dropout) / std::ssize(examples)).backward();
  }
  optimizer_.step(step, share);
}

NamedTensors BoundaryLearner::weights() const {
  return with_boundary_prefix(state_of(network_));
}

NamedTensors BoundaryLearner::moments() const {
  return with_boundary_prefix(optimizer_.state());
}

}  // namespace espalier
