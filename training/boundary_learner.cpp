#include "training/boundary_learner.h"

#include <torch/utils.h>

#include "engine/drafts/drafter.h"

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

BoundaryLearner::Network::Network(const ModelInfo& info, const BoundaryLayout& layout,
                                  torch::Device device)
    : embedding(register_module("embedding", torch::nn::Embedding(layout.rows(), layout.width))),
      lstm(register_module("lstm", layers::BiLstm(layout.width, 2 * layout.width))),
      output(register_module("output", layers::Linear(2 * layout.width, boundary_tag_count))),
      dressing(register_module("dressing", layers::Linear(2 * layout.width, 1))),
      evidence(register_module("evidence",
                               torch::nn::Embedding(BoundaryLayout::evidence_rows, layout.width))) {
  // A row that training never meets should say little.
  torch::nn::init::normal_(embedding->weight, 0, 0.1);
  torch::nn::init::zeros_(evidence->weight);
  if (info.has_drafts()) {
    drafts = register_module(std::string(Drafter::prefix),
                             DraftNetwork(Inventory(info.ontology, info.values), 2 * layout.width));
  }
  to(device);
}

torch::Tensor BoundaryLearner::Network::forward(const torch::Tensor& rows,
                                                const torch::Tensor& matched,
                                                const torch::Tensor& lengths) {
  const torch::Tensor tokens = embedding(rows).sum(2) + evidence(matched);
  return lstm(torch::dropout(tokens, 0.1, /*train=*/true), lengths);
}

BoundaryLearner::BoundaryLearner(const ModelInfo& info, const OptimizerConfig& config,
                                 torch::Device device)
    : device_(device),
      layout_(info),
      network_(info, layout_, device),
      optimizer_(network_, {}, config) {}

void BoundaryLearner::inherit(const ModelInfo& earlier, StoredTensors weights, bool with_drafts) {
  const torch::NoGradGuard no_gradients;
  NamedTensors targets = state_of(network_);
  torch::Tensor& table = targets.at("embedding.weight");
  table = table.narrow(0, 0, BoundaryLayout(earlier).rows());
  // Its drafter may name other items, and it may lack the later parts.
  std::erase_if(weights, [&](const auto& entry) {
    return (!with_drafts && entry.first.starts_with(Drafter::prefix)) ||
           !targets.contains(entry.first);
  });
  std::erase_if(targets, [&](const auto& entry) { return !weights.contains(entry.first); });
  restore(weights, targets);
}

torch::Tensor BoundaryLearner::summed_loss(std::span<const BoundaryExample> examples,
                                           const Grammar& grammar, const WordDropout& dropout) {
  constexpr std::int64_t ignored = -100;
  const std::int64_t count = std::ssize(examples);
  const std::int64_t longest = examples.back().utterance.size();
  const auto rows =
      torch::zeros({count, longest, BoundaryLayout::features_per_token}, torch::kLong);
  const auto tags = torch::full({count, longest}, ignored, torch::kLong);
  const auto dressing = torch::zeros({count, longest});
  const auto present = torch::zeros({count, longest});
  const auto matched = torch::zeros({count, longest}, torch::kInt);
  const auto draws = torch::rand({count, longest});
  auto row_at = rows.accessor<std::int64_t, 3>();
  auto tag_at = tags.accessor<std::int64_t, 2>();
  auto dressing_at = dressing.accessor<float, 2>();
  auto present_at = present.accessor<float, 2>();
  auto matched_at = matched.accessor<int, 2>();
  const auto draw_at = draws.accessor<float, 2>();
  std::vector<std::int64_t> lengths;
  std::vector<GoldDraft> drafts;
  for (const auto& [utterance, counts, gold, undressed, spans, requests] : examples) {
    const std::int64_t text = std::ssize(lengths);
    for (int token = 0; token < utterance.size(); ++token) {
      const bool hidden = draw_at[text][token] < dropout.chance(counts[token]);
      std::ranges::copy(layout_.features(utterance, token, hidden), row_at[text][token].data());
      tag_at[text][token] = gold.empty() ? ignored : static_cast<std::int64_t>(gold[token]);
      dressing_at[text][token] = token < undressed.first || token > undressed.last ? 1 : 0;
      present_at[text][token] = 1;
    }
    layout_.write_evidence(spans, std::span(matched_at[text].data(), longest));
    for (const RequestExample& request : requests) {
      drafts.push_back(
          {(text * longest) + request.first, grammar.automaton(request.spans), request.clauses});
    }
    lengths.push_back(utterance.size());
  }
  const torch::Tensor states =
      network_
          .forward(layers::send(rows, device_), layers::send(matched, device_),
                   layers::send(lengths, device_))
          .flatten(0, 1);
  const auto flat = [&](const torch::Tensor& each) {
    return layers::send(each.flatten(), device_);
  };
  const torch::Tensor loss =
      torch::cross_entropy_loss(network_.output(states), flat(tags), {}, at::Reduction::Sum) +
      torch::binary_cross_entropy_with_logits(network_.dressing(states).flatten(), flat(dressing),
                                              flat(present), {}, at::Reduction::Sum);
  return drafts.empty() ? loss : loss + network_.drafts->summed_loss(states, drafts);
}

void BoundaryLearner::learn(std::vector<BoundaryExample> examples, const Grammar& grammar,
                            const WordDropout& dropout, std::int64_t step, double share) {
  // A join is many times as long as a single request, so a CPU takes like lengths together.
  const std::size_t piece_size =
      device_.is_cpu() ? std::max<std::size_t>(48, (examples.size() + 5) / 6) : examples.size();
  std::ranges::stable_sort(examples, {},
                           [](const BoundaryExample& example) { return example.utterance.size(); });
  for (std::span rest(examples); !rest.empty();) {
    const std::span piece = rest.last(std::min(piece_size, rest.size()));
    rest = rest.first(rest.size() - piece.size());
    (summed_loss(piece, grammar, dropout) / std::ssize(examples)).backward();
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
