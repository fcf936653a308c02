#pragma once

#include "espalier/native/layers.h"
#include "relanet/config.h"
#include "relanet/label_graph.h"

// The blocks of torch/blocks.h, for parsing without libtorch. Shapes name N tokens, a hidden width
// h and a labels' width d.
namespace espalier::relanet {

/// Section 4.1, equation 1: layers of a relational graph convolution.
class NativeHlgt {
 public:
  NativeHlgt(const Config& config, const native::Weights& weights);

  /// `labels` has a row for each node of the whole graph, and the result for each of `graph`.
  native::Tensor operator()(native::ConstMatrix labels, const Subgraphs& graph) const;

 private:
  /// Each layer's matrix for a node itself, and then for each relation.
  std::vector<std::vector<native::Linear>> layers_;
};

/// Section 4.2: a BiLSTM and self-attention side by side, projected to the hidden width.
class NativeSemanticsEncoder {
 public:
  NativeSemanticsEncoder(const Config& config, const native::Weights& weights);

  /// [N, d] to [N, h]
  native::Tensor operator()(native::ConstMatrix words, native::Segments texts) const;

 private:
  native::BiLstm lstm_;
  native::Attention attention_;
  native::Linear projection_;
};

/// Section 4.3.2: one layer of graph attention, added to its input.
class NativeGat {
 public:
  NativeGat(const Config& config, const native::Weights& weights);

  /// A token's neighbours are those of its text that are at most `window` away.
  native::Tensor operator()(native::ConstMatrix x, native::Segments texts, int window) const;

 private:
  native::Linear projection_;
  /// For each head, [h / heads, 2]: the attention vector's halves, for a node and its neighbour.
  std::vector<native::Tensor> attention_;
};

/// One task's half of section 4.3: its BiLSTM, its GAT and its decoder.
class NativeTask {
 public:
  NativeTask(const Config& config, const native::Weights& weights, int labels, int window);

  /// Equation 2 and the GAT. `knowledge` is [N, 2 d].
  native::Tensor interact(native::ConstMatrix states, native::ConstMatrix knowledge,
                          native::Segments texts) const;

  /// Equations 3 and 4 up to the matching: [N, d], or a linear decoder's [N, labels].
  native::Tensor project(native::ConstMatrix states) const;

 private:
  int window_;
  native::BiLstm lstm_;
  std::vector<NativeGat> gats_;
  native::Linear inner_;
  native::Linear outer_;
};

}  // namespace espalier::relanet
