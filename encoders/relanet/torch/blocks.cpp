#include "relanet/torch/blocks.h"

#include <format>
#include <limits>

namespace espalier::relanet {

HlgtImpl::HlgtImpl(std::int64_t width, std::int64_t depth) : layers_(depth) {
  for (int layer = 0; layer < depth; ++layer) {
    for (int relation = 0; relation <= relation_count; ++relation) {
      layers_[layer].emplace_back(register_module(std::format("layer{}_r{}", layer, relation),
                                                  layers::Linear(width, width)));
    }
  }
}

torch::Tensor HlgtImpl::forward(const torch::Tensor& labels, const Subgraphs& graph) const {
  const auto places = [&](const std::vector<std::int64_t>& numbers) {
    return layers::send(numbers, labels.device());
  };
  const auto sources = places(graph.sources);
  const auto offsets = places(graph.offsets);
  const auto targets = places(graph.targets);
  auto x = labels.index_select(0, places(graph.nodes));
  for (const std::vector<layers::Linear>& matrices : layers_) {
    auto sum = matrices.front()->forward(x);
    if (!graph.targets.empty()) {
      // Averaging first leaves one product for each bundle, rather than for each edge.
      const auto means = torch::nn::functional::embedding_bag(
          sources, x, torch::nn::functional::EmbeddingBagFuncOptions().offsets(offsets));
      std::vector<torch::Tensor> messages = means.split_with_sizes(graph.bundles);
      for (int relation = 0; relation < relation_count; ++relation) {
        if (graph.bundles[relation] > 0) {
          messages[relation] = matrices[1 + relation]->forward(messages[relation]);
        }
      }
      sum = sum.index_add(0, targets, torch::cat(messages));
    }
    x = sum.relu();
  }
  return x;
}

SemanticsEncoderImpl::SemanticsEncoderImpl(std::int64_t width, std::int64_t hidden,
                                           std::int64_t heads)
    : lstm_(register_module("lstm", layers::BiLstm(width, hidden))),
      attention_(register_module("attention", layers::Attention(width, heads))),
      projection_(register_module("projection", layers::Linear(hidden + width, hidden))) {}

torch::Tensor SemanticsEncoderImpl::forward(const torch::Tensor& words,
                                            const torch::Tensor& lengths) const {
  const auto attended = attention_->forward(words, attention_->project_keys_values(words, lengths));
  return projection_->forward(torch::cat({lstm_->forward(words, lengths), attended}, 2));
}

GatImpl::GatImpl(std::int64_t hidden, std::int64_t heads)
    : projection_(register_module("projection", layers::Linear(hidden, hidden))) {
  if (hidden % heads != 0) {
    throw Error(std::format("a hidden width of {} cannot be split among {} heads", hidden, heads));
  }
  attention_ = register_parameter("attention", torch::randn({2, heads, 1, hidden / heads}) * 0.1);
}

torch::Tensor GatImpl::forward(const torch::Tensor& x, const torch::Tensor& apart) const {
  const auto projected =
      projection_->forward(x).unflatten(2, {attention_.size(1), -1}).transpose(1, 2);
  const auto own = (projected * attention_[0]).sum(3, /*keepdim=*/true);
  const auto others = (projected * attention_[1]).sum(3).unsqueeze(2);
  const auto scores = torch::leaky_relu(own + others, leak);
  const auto weights =
      scores.masked_fill(apart, -std::numeric_limits<float>::infinity()).softmax(3);
  return x + torch::elu(layers::matmul(weights, projected).transpose(1, 2).flatten(2));
}

TaskImpl::TaskImpl(const Config& config, std::int64_t labels)
    : config_(config),
      lstm_(register_module("lstm",
                            layers::BiLstm(config.hidden + (2 * config.width), config.hidden))),
      inner_(register_module("inner", layers::Linear(config.hidden, config.hidden))),
      outer_(register_module(
          "outer", layers::Linear(config.hidden, config.matching ? config.width : labels))) {
  while (std::ssize(gats_) < config.gat_layers) {
    gats_.emplace_back(
        register_module(std::format("gat{}", gats_.size()), Gat(config.hidden, config.heads)));
  }
}

torch::Tensor TaskImpl::interact(const torch::Tensor& states, const torch::Tensor& knowledge,
                                 const torch::Tensor& lengths, const torch::Tensor& apart) const {
  const auto dropped = layers::dropout(states, config_.dropout, is_training());
  auto x = lstm_->forward(torch::cat({dropped, knowledge}, 2), lengths);
  for (const Gat& gat : gats_) {
    x = gat->forward(x, apart);
  }
  return x;
}

torch::Tensor TaskImpl::decode(const torch::Tensor& states, const torch::Tensor& labels) const {
  const auto dropped = layers::dropout(states, config_.dropout, is_training());
  const auto projected = outer_->forward(torch::leaky_relu(inner_->forward(dropped), leak));
  return config_.matching ? layers::matmul(projected, labels.mT()) : projected;
}

void TaskImpl::add_row_keys(std::span<const std::string> keys, std::vector<RowKeys>& all) const {
  if (!config_.matching) {
    all.push_back({outer_->weight, {keys.begin(), keys.end()}});
    all.push_back({outer_->bias, {keys.begin(), keys.end()}});
  }
}

}  // namespace espalier::relanet
