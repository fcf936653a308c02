#include "relanet/native/blocks.h"

#include <algorithm>
#include <format>
#include <limits>

#include "espalier/error.h"

namespace espalier::relanet {
namespace {

using native::Tensor;

float leaky_relu(float x) {
  return std::max(x, x * static_cast<float>(leak));
}

/// [bundles, d]: the mean of each bundle's sources among `x`.
Tensor bundle_means(native::ConstMatrix x, const Subgraphs& graph) {
  Tensor means = Tensor::zeros(static_cast<int>(graph.offsets.size()), x.columns);
  for (int bundle = 0; bundle < means.rows; ++bundle) {
    const std::int64_t first = graph.offsets[bundle];
    const std::int64_t past =
        bundle + 1 < means.rows ? graph.offsets[bundle + 1] : std::ssize(graph.sources);
    for (std::int64_t edge = first; edge < past; ++edge) {
      add(x.row_block(graph.sources[edge], 1), means.row_block(bundle, 1));
    }
    if (const auto count = static_cast<float>(past - first); count > 1) {
      std::ranges::for_each(means[bundle], [count](float& sum) { sum /= count; });
    }
  }
  return means;
}

}  // namespace

NativeHlgt::NativeHlgt(const Config& config, const native::Weights& weights)
    : layers_(config.hlgt_layers) {
  for (int layer = 0; layer < config.hlgt_layers; ++layer) {
    const std::string prefix = "layer" + std::to_string(layer) + "_r";
    for (int relation = 0; relation <= relation_count; ++relation) {
      layers_[layer].emplace_back(weights / (prefix + std::to_string(relation)), config.width,
                                  config.width);
    }
  }
}

Tensor NativeHlgt::operator()(native::ConstMatrix labels, const Subgraphs& graph) const {
  Tensor x = gather(labels, std::vector<int>(graph.nodes.begin(), graph.nodes.end()));
  for (const std::vector<native::Linear>& matrices : layers_) {
    const Tensor means = bundle_means(x, graph);
    x = matrices.front()(x);
    for (int relation = 0, first = 0; relation < relation_count; ++relation) {
      const Tensor messages =
          matrices[1 + relation](means.row_block(first, graph.bundles[relation]));
      for (int row = 0; row < messages.rows; ++row) {
        add(messages.row_block(row, 1), x.row_block(graph.targets[first++], 1));
      }
    }
    activate(native::Activation::relu, x);
  }
  return x;
}

NativeSemanticsEncoder::NativeSemanticsEncoder(const Config& config, const native::Weights& weights)
    : lstm_(weights / "lstm", config.width, config.hidden),
      attention_(weights / "attention", config.width, config.heads),
      projection_(weights / "projection", config.hidden + config.width, config.hidden) {}

Tensor NativeSemanticsEncoder::operator()(native::ConstMatrix words, native::Segments texts) const {
  const Tensor attended = attention_(words, texts, attention_.project_keys_values(words, texts));
  return projection_(native::concatenate({lstm_(words, texts), attended}));
}

NativeGat::NativeGat(const Config& config, const native::Weights& weights)
    : projection_(weights / "projection", config.hidden, config.hidden) {
  const int heads = config.heads;
  if (config.hidden % heads != 0) {
    throw Error(
        std::format("a hidden width of {} cannot be split among {} heads", config.hidden, heads));
  }
  const Tensor halves = weights.read("attention", {2, heads, 1, config.hidden / heads});
  for (int head = 0; head < heads; ++head) {
    attention_.push_back(transpose(gather(halves, std::array{head, heads + head})));
  }
}

Tensor NativeGat::operator()(native::ConstMatrix x, native::Segments texts, int window) const {
  const Tensor projected = projection_(x);
  Tensor mixed = Tensor::zeros(x.rows, x.columns);
  for (int column = 0; const Tensor& attention : attention_) {
    const native::Matrix values = projected.column_block(column, attention.rows);
    // For each token, its part of the score as the node that attends, and as the neighbour.
    const Tensor parts = matmul(values, attention);
    for (const native::Segment text : texts) {
      const Tensor scores(text.count, text.count);
      for (int node = 0; node < text.count; ++node) {
        for (int other = 0; other < text.count; ++other) {
          const float sum = parts[text.first + node][0] + parts[text.first + other][1];
          scores[node][other] = std::abs(node - other) <= window
                                    ? leaky_relu(sum)
                                    : -std::numeric_limits<float>::infinity();
        }
      }
      softmax(scores);
      copy(matmul(scores, values.row_block(text)),
           mixed.row_block(text).column_block(column, attention.rows));
    }
    column += attention.rows;
  }
  activate(native::Activation::elu, mixed);
  add(x, mixed);
  return mixed;
}

NativeTask::NativeTask(const Config& config, const native::Weights& weights, int labels, int window)
    : window_(window),
      lstm_(weights / "lstm", config.hidden + (2 * config.width), config.hidden),
      inner_(weights / "inner", config.hidden, config.hidden),
      outer_(weights / "outer", config.hidden, config.matching ? config.width : labels) {
  while (std::ssize(gats_) < config.gat_layers) {
    gats_.emplace_back(config, weights / ("gat" + std::to_string(gats_.size())));
  }
}

Tensor NativeTask::interact(native::ConstMatrix states, native::ConstMatrix knowledge,
                            native::Segments texts) const {
  Tensor x = lstm_(native::concatenate({states, knowledge}), texts);
  for (const NativeGat& gat : gats_) {
    x = gat(x, texts, window_);
  }
  return x;
}

Tensor NativeTask::project(native::ConstMatrix states) const {
  const Tensor inner = inner_(states);
  for (int row = 0; row < inner.rows; ++row) {
    std::ranges::transform(inner[row], inner[row].begin(), leaky_relu);
  }
  return outer_(inner);
}

}  // namespace espalier::relanet
