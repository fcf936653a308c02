#pragma once

#include "espalier/layers.h"
#include "espalier/plugin.h"
#include "relanet/config.h"
#include "relanet/label_graph.h"

// The named blocks of figure 4. Shapes name B utterances, n tokens, L labels, a hidden width h and
// a labels' width d.
namespace espalier::relanet {

/// Section 4.1, equation 1: layers of a relational graph convolution.
class HlgtImpl : public torch::nn::Module {
 public:
  HlgtImpl(std::int64_t width, std::int64_t depth);

  /// `labels` has a row for each node of the whole graph, and the result for each of `graph`.
  torch::Tensor forward(const torch::Tensor& labels, const Subgraphs& graph) const;

 private:
  /// Each layer's matrix for a node itself, and then for each relation.
  std::vector<std::vector<layers::Linear>> layers_;
};
TORCH_MODULE(Hlgt);

/// Section 4.2: a BiLSTM and self-attention side by side, projected to the hidden width.
class SemanticsEncoderImpl : public torch::nn::Module {
 public:
  SemanticsEncoderImpl(std::int64_t width, std::int64_t hidden, std::int64_t heads);

  /// [B, n, d] to [B, n, h]
  torch::Tensor forward(const torch::Tensor& words, const torch::Tensor& lengths) const;

 private:
  layers::BiLstm lstm_;
  layers::Attention attention_;
  layers::Linear projection_;
};
TORCH_MODULE(SemanticsEncoder);

/// Section 4.3.2: one layer of graph attention (Veličković et al. 2018), added to its input.
class GatImpl : public torch::nn::Module {
 public:
  GatImpl(std::int64_t hidden, std::int64_t heads);

  /// `apart` is true for the pairs without an edge, and broadcasts to [B, heads, n, n].
  torch::Tensor forward(const torch::Tensor& x, const torch::Tensor& apart) const;

 private:
  layers::Linear projection_;
  /// [2, heads, 1, h / heads]: the halves of the attention vector, for a node and its neighbour.
  torch::Tensor attention_;
};
TORCH_MODULE(Gat);

/// One task's half of section 4.3: its BiLSTM, its GAT and its decoder.
class TaskImpl : public torch::nn::Module {
 public:
  TaskImpl(const Config& config, std::int64_t labels);

  /// Equation 2 and the GAT. `knowledge` is [B, n, 2 d].
  torch::Tensor interact(const torch::Tensor& states, const torch::Tensor& knowledge,
                         const torch::Tensor& lengths, const torch::Tensor& apart) const;

  /// Equations 3 and 4: [B, n, L], for the task's `labels` of [L, d] or [B, L, d].
  torch::Tensor decode(const torch::Tensor& states, const torch::Tensor& labels) const;

  /// Of the linear decoder, if it has one. `keys` are those of the task's labels.
  void add_row_keys(std::span<const std::string> keys, std::vector<RowKeys>& all) const;

 private:
  Config config_;
  layers::BiLstm lstm_;
  std::vector<Gat> gats_;
  layers::Linear inner_;
  layers::Linear outer_;
};
TORCH_MODULE(Task);

}  // namespace espalier::relanet
