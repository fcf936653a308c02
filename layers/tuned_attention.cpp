#include "layers/tuned_attention.h"

#include <algorithm>

#include "kernels/rows.h"
#include "layers/tensor_view.h"

namespace espalier::cpu {
namespace {

/// A row for each head of each query.
Matrix by_head(const at::Tensor& x, int heads) {
  const Matrix rows = rows_of(x);
  return {rows.data, rows.rows * heads, rows.columns / heads};
}

/// The relations' part in attention. Without relations it does nothing.
class RelationTerms {
 public:
  RelationTerms(const layers::PairTerms& terms, const at::Tensor& queries, int heads, int keys)
      : heads_(heads) {
    if (!terms.relation_vectors.defined()) {
      return;
    }
    TORCH_CHECK(terms.relations.sizes() == at::IntArrayRef({queries.size(1), keys}),
                "relations must be [n, m]");
    ids_ = terms.relations.contiguous();
    vectors_ = terms.relation_vectors.contiguous();
    const ConstMatrix asking = by_head(queries, heads);
    const auto kinds = static_cast<int>(vectors_.size(0));
    storage_ = at::empty({asking.rows + asking.columns, kinds});
    by_relation_ = rows_of(storage_).row_block(0, asking.rows);
    const Matrix transposed = rows_of(storage_).row_block(asking.rows, asking.columns);
    transpose(rows_of(vectors_), transposed);
    multiply(asking, transposed, by_relation_);
  }

  void add_to_scores(int utterance, int head, Matrix scores) const {
    for_each_row(utterance, head, scores, [](auto products, const auto* ids, auto row) {
      for (float& score : row) {
        score += products[*ids++];
      }
    });
  }

  /// A query's products have been used, so its weight on each relation takes their place.
  void count(int utterance, int head, Matrix weights) const {
    for_each_row(utterance, head, weights, [](auto shares, const auto* ids, auto row) {
      std::ranges::fill(shares, 0.0F);
      for (const float weight : row) {
        shares[*ids++] += weight;
      }
    });
  }

  void add_to_values(const at::Tensor& mixed) const {
    if (ids_.defined()) {
      multiply(by_relation_, rows_of(vectors_), by_head(mixed, heads_), {.accumulate = true});
    }
  }

 private:
  void for_each_row(int utterance, int head, Matrix pairs, const auto& visit) const {
    if (!ids_.defined()) {
      return;
    }
    const auto* ids = ids_.const_data_ptr<std::int64_t>();
    const std::int64_t keys = ids_.size(1);
    for (int row = 0; row < pairs.rows; ++row) {
      const int query = (utterance * pairs.rows) + row;
      visit(by_relation_[(query * heads_) + head], ids + (row * keys), pairs[row]);
    }
  }

  int heads_;
  at::Tensor ids_;
  at::Tensor vectors_;
  at::Tensor storage_;
  /// [B n H, R]
  Matrix by_relation_;
};

void add_bias(at::TensorAccessor<float, 2> bias, Matrix scores) {
  for (int row = 0; row < scores.rows; ++row) {
    for (int key = 0; key < scores.columns; ++key) {
      scores[row][key] += bias[row][key];
    }
  }
}

}  // namespace

PackedMemory::PackedMemory(const layers::AttentionMemory& memory, Precision precision) {
  const at::Tensor all_keys = memory.keys.mT().contiguous();
  const at::Tensor all_values = memory.values.mT().contiguous();
  // int8 rounds small attention weights to nothing, and very many of them can outweigh the rest.
  const bool too_coarse = precision == Precision::int8 && memory.keys.size(3) > 512;
  for (int head = 0; head < memory.keys.size(1); ++head) {
    keys_.emplace_back(MatrixStack(all_keys)(0, head), std::span<float>(), precision);
    values_.emplace_back(MatrixStack(all_values)(0, head), std::span<float>(),
                         too_coarse ? Precision::fp32 : precision);
  }
}

at::Tensor PackedMemory::attend(const at::Tensor& queries) const {
  // The scores of so many rows stay in the first-level cache.
  constexpr int block_rows = 18;
  const int length = keys_.front().outputs();
  const int head_width = values_.front().outputs();
  at::Tensor mixed = at::empty_like(queries);
  const Matrix asking = rows_of(queries);
  const Matrix answers = rows_of(mixed);
  const at::Tensor storage =
      at::empty({block_rows, static_cast<std::int64_t>(hwy::RoundUpTo(length, Panels::width))});
  const Matrix workspace = rows_of(storage).column_block(0, length);
  for (int head = 0; head < std::ssize(keys_); ++head) {
    for (int row = 0; row < asking.rows; row += block_rows) {
      const Matrix scores = workspace.row_block(0, std::min(block_rows, asking.rows - row));
      const auto part_of = [&](Matrix all) {
        return all.row_block(row, scores.rows).column_block(head * head_width, head_width);
      };
      keys_[head].apply(part_of(asking), scores);
      softmax(scores);
      values_[head].apply(scores, part_of(answers));
    }
  }
  return mixed;
}

layers::AttentionMemory lay_out(const at::Tensor& keys_values, std::int64_t heads) {
  const std::int64_t batch = keys_values.size(0);
  const std::int64_t length = keys_values.size(1);
  const auto width = static_cast<int>(keys_values.size(2) / 2);
  const auto head_width = static_cast<int>(width / heads);
  layers::AttentionMemory memory{at::empty({batch, heads, head_width, length}),
                                 at::empty({batch, heads, length, head_width})};
  const MatrixStack sequences(keys_values);
  const MatrixStack keys(memory.keys);
  const MatrixStack values(memory.values);
  for (int b = 0; b < batch; ++b) {
    for (int head = 0; head < heads; ++head) {
      transpose(sequences(b).column_block(head * head_width, head_width), keys(b, head));
      const Matrix own = sequences(b).column_block(width + (head * head_width), head_width);
      for (int row = 0; row < length; ++row) {
        std::ranges::copy(own[row], values(b, head)[row].begin());
      }
    }
  }
  return memory;
}

at::Tensor attend(const at::Tensor& queries, const layers::AttentionMemory& memory,
                  const layers::PairTerms& terms) {
  const auto batch = static_cast<int>(queries.size(0));
  const auto rows = static_cast<int>(queries.size(1));
  const auto heads = static_cast<int>(memory.keys.size(1));
  const auto head_width = static_cast<int>(memory.keys.size(2));
  const auto padded_length = static_cast<int>(memory.keys.size(3));
  const auto bias =
      terms.bias.defined() ? terms.bias.expand({batch, heads, rows, padded_length}) : at::Tensor();
  const auto lengths = memory.lengths.defined() ? memory.lengths.expand(batch) : at::Tensor();
  const RelationTerms relations(terms, queries, heads, padded_length);

  at::Tensor mixed = at::empty_like(queries);
  const MatrixStack all_queries(queries);
  const MatrixStack keys(memory.keys);
  const MatrixStack values(memory.values);
  const MatrixStack outputs(mixed);
  const at::Tensor storage =
      at::empty({rows, static_cast<std::int64_t>(hwy::RoundUpTo(padded_length, Panels::width))});
  const Matrix workspace = rows_of(storage);
  for (int b = 0; b < batch; ++b) {
    const int length = lengths.defined() ? lengths.accessor<std::int64_t, 1>()[b] : padded_length;
    const Matrix scores = workspace.column_block(0, length);
    for (int head = 0; head < heads; ++head) {
      multiply(all_queries(b).column_block(head * head_width, head_width),
               keys(b, head).column_block(0, length), scores);
      relations.add_to_scores(b, head, scores);
      if (bias.defined()) {
        add_bias(bias.accessor<float, 4>()[b][head], scores);
      }
      softmax(scores);
      multiply(scores, values(b, head).row_block(0, length),
               outputs(b).column_block(head * head_width, head_width));
      relations.count(b, head, scores);
    }
  }
  relations.add_to_values(mixed);
  return mixed;
}

}  // namespace espalier::cpu
