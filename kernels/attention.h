#pragma once

#include <functional>
#include <vector>

#include "espalier/native/layers.h"
#include "kernels/packed_linear.h"

// Multi-head attention between projections. Shapes name N queries, m keys, H heads and a width d.
// Queries are contiguous, and already scaled.
namespace espalier::cpu {

/// One sequence's keys and values.
struct AttentionHeads {
  /// [d, m]
  ConstMatrix all_keys;
  /// [m, d / H]. Each further head's values start `values_step` numbers later.
  ConstMatrix first_values;
  std::ptrdiff_t values_step = 0;

  int count() const { return all_keys.rows / width(); }
  int width() const { return first_values.columns; }
  int length() const { return all_keys.columns; }

  /// [d / H, m]
  ConstMatrix keys(int head) const { return all_keys.row_block(head * width(), width()); }

  /// [m, d / H]
  ConstMatrix values(int head) const {
    return {first_values.data + (head * values_step), length(), width(), first_values.stride};
  }
};

/// Those of the sequence number `text`.
AttentionHeads heads_of(const native::KeysValues& memory, int text, int heads);

/// Fills `mixed` [N, d]. `scores` is [N H, m], with a row for each head of each query. It holds
/// what to add to the scores, and is left holding the weights.
void attend_to(const AttentionHeads& memory, ConstMatrix queries, Matrix scores, Matrix mixed);

/// A sequence that every utterance reads, as the weights of two linear layers for each head.
class PackedMemory {
 public:
  PackedMemory(const AttentionHeads& memory, Precision precision);

  /// [N, d] to [N, d]
  void attend(ConstMatrix queries, Matrix mixed) const;

 private:
  std::vector<PackedLinear> keys_;
  std::vector<PackedLinear> values_;
};

/// Fills `mixed` [N, d], a text at a time. Relations never become an [n, m, d] tensor: a query is
/// multiplied by the R relation vectors once, and its weights are summed by relation.
class BatchAttention {
 public:
  /// Adds to the scores of `head`, whose first row is that of the text's query number `first`.
  using Bias = std::function<void(int head, int first, Matrix scores)>;

  BatchAttention(ConstMatrix queries, int heads, const native::Relations& relations, Matrix mixed);

  /// The queries of `text` attend to all of `memory`.
  void attend(Segment text, const AttentionHeads& memory, const Bias& bias = nullptr);

  /// Each query attends to the sources of its edges. `projected` is [N, 2 d], keys first.
  void attend_along(const native::Edges& edges, ConstMatrix projected);

  /// Adds the relations' vectors to the values, once every query has attended.
  void finish() const;

 private:
  bool related() const { return relations_.vectors.rows > 0; }
  Matrix scores_for(int rows, int keys);

  /// These take a row for each head of one query.
  void add_relation_scores(int query, const auto* ids, Matrix scores) const;
  void sum_by_relation(int query, const auto* ids, ConstMatrix weights) const;

  ConstMatrix queries_;
  int heads_;
  native::Relations relations_;
  Matrix mixed_;
  /// [N H, R]: a query's product with each relation's vector, and later its weight on each.
  Tensor by_relation_;
  Tensor scores_;
};

}  // namespace espalier::cpu
