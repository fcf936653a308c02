#pragma once

#include <functional>
#include <vector>

#include "espalier/layers.h"
#include "espalier/native/plugin.h"

namespace espalier {

/// For each token of a batch, some rows of a table.
struct Bags {
  /// Each token's run of `rows`.
  std::vector<native::Segment> runs;
  std::vector<int> rows;
};

/// An encoder of a common shape, which a GPU runs in one launch and without padding. Shapes name H
/// heads and a width d. A token's first vector is
///
///     x = norm(the sum of its rows of `table` + pretrained(its pretrained vector))
///     x = x + reader(x)
struct Transformer {
  /// Each of its blocks gives `norm(x + block(x))`.
  struct Layer {
    layers::Attention self = nullptr;
    layers::Norm self_norm = nullptr;
    /// It attends to `items`, which all texts share. It may be null.
    layers::Attention cross = nullptr;
    layers::AttentionMemory items = {};
    layers::Norm cross_norm = nullptr;
    /// With ReLU between them.
    layers::Linear expand = nullptr;
    layers::Linear contract = nullptr;
    layers::Norm feed_norm = nullptr;
  };

  /// Called from many threads at once. The batch has no `vectors`.
  std::function<Bags(const native::TokenBatch&)> rows_of;
  torch::Tensor table;
  /// Null without a pretrained model.
  layers::Linear pretrained = nullptr;
  layers::Norm norm = nullptr;
  /// It may be null.
  layers::BiLstm reader = nullptr;
  /// Required. [2 far + 1, d / H]: the relation vectors of `self`, for a key from `far` or more
  /// tokens before its query to as many after.
  torch::Tensor distances = {};
  /// At least one.
  std::vector<Layer> stack = {};
};

}  // namespace espalier
