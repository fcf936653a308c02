#include "kernels/attention.h"

#include <algorithm>

#include "kernels/rows.h"

namespace espalier::cpu {
namespace {

/// A row for each head of each query.
template <typename Element>
MatrixView<Element> by_head(MatrixView<Element> x, int heads) {
  return {x.data, x.rows * heads, x.columns / heads};
}

/// Of a matrix with a row for each head of each query, the rows of one head.
template <typename Element>
MatrixView<Element> of_head(MatrixView<Element> x, int head, int heads) {
  return {x[head].data(), x.rows / heads, x.columns, x.stride * heads};
}

/// Multiplies each head's rows of `a` by its own matrix. The first is `b`, and each further one
/// starts `step` numbers later.
void multiply_heads(ConstMatrix a, int heads, ConstMatrix b, std::ptrdiff_t step, Matrix out,
                    bool accumulate) {
  // With fewer, as a beam mostly has, one head's product would leave most of the CPU waiting.
  constexpr int queries_for_a_tile = 4;
  if (a.rows < queries_for_a_tile * heads) {
    for (int first = 0; first < a.rows; first += heads) {
      multiply_each(a.row_block(first, heads), b, step, out.row_block(first, heads), accumulate);
    }
    return;
  }
  for (int head = 0; head < heads; ++head, b.data += step) {
    multiply(of_head(a, head, heads), b, of_head(out, head, heads), {.accumulate = accumulate});
  }
}

}  // namespace

AttentionHeads heads_of(const native::KeysValues& memory, int text, int heads) {
  const Segment rows = memory.texts[text];
  const int width = memory.keys.columns;
  return {{memory.keys[rows.first].data(), width, rows.count},
          memory.projected.row_block(rows).column_block(width, width / heads),
          width / heads};
}

void attend_to(const AttentionHeads& memory, ConstMatrix queries, Matrix scores, Matrix mixed) {
  const int heads = memory.count();
  multiply_heads(by_head(queries, heads), heads, memory.keys(0),
                 memory.width() * memory.all_keys.stride, scores, /*accumulate=*/true);
  native::softmax(scores);
  multiply_heads(scores, heads, memory.values(0), memory.values_step, by_head(mixed, heads),
                 /*accumulate=*/false);
}

PackedMemory::PackedMemory(const AttentionHeads& memory, Precision precision) {
  // int8 rounds small attention weights to nothing, and very many of them can outweigh the rest.
  const bool too_coarse = precision == Precision::int8 && memory.length() > 512;
  for (int head = 0; head < memory.count(); ++head) {
    keys_.emplace_back(native::transpose(memory.keys(head)), std::span<float>(), precision);
    values_.emplace_back(native::transpose(memory.values(head)), std::span<float>(),
                         too_coarse ? Precision::fp32 : precision);
  }
}

void PackedMemory::attend(ConstMatrix queries, Matrix mixed) const {
  // The scores of so many rows stay in the first-level cache.
  constexpr int block_rows = 18;
  const int length = keys_.front().outputs();
  const int head_width = values_.front().outputs();
  const Tensor storage(block_rows, whole_cache_lines(length));
  for (int head = 0; head < std::ssize(keys_); ++head) {
    for (int row = 0; row < queries.rows; row += block_rows) {
      const int rows = std::min(block_rows, queries.rows - row);
      const Matrix scores = storage.row_block(0, rows).column_block(0, length);
      const auto part_of = [&](auto all) {
        return all.row_block(row, rows).column_block(head * head_width, head_width);
      };
      keys_[head].apply(part_of(queries), scores);
      softmax_rows(scores);
      values_[head].apply(scores, part_of(mixed));
    }
  }
}

BatchAttention::BatchAttention(ConstMatrix queries, int heads, const native::Relations& relations,
                               Matrix mixed)
    : queries_(queries), heads_(heads), relations_(relations), mixed_(mixed) {
  if (related()) {
    by_relation_ = native::matmul(by_head(queries, heads), native::transpose(relations.vectors));
  }
}

Matrix BatchAttention::scores_for(int rows, int keys) {
  const int stride = whole_cache_lines(keys);
  if (rows * stride > scores_.columns) {
    scores_ = Tensor(1, rows * stride);
  }
  return {scores_.data, rows, keys, stride};
}

void BatchAttention::add_relation_scores(int query, const auto* ids, Matrix scores) const {
  for (int head = 0; head < heads_; ++head) {
    const std::span<const float> products = by_relation_[(query * heads_) + head];
    for (const auto* id = ids; float& score : scores[head]) {
      score += products[*id++];
    }
  }
}

void BatchAttention::sum_by_relation(int query, const auto* ids, ConstMatrix weights) const {
  const Matrix sums = by_relation_.row_block(query * heads_, heads_);
  std::fill_n(sums.data, sums.rows * sums.columns, 0.0F);
  for (int head = 0; head < heads_; ++head) {
    for (const auto* id = ids; const float weight : weights[head]) {
      sums[head][*id++] += weight;
    }
  }
}

void BatchAttention::attend(Segment text, const AttentionHeads& memory, const Bias& bias) {
  // In blocks, so that a long sequence never needs a table of all its pairs.
  constexpr int block_rows = 24;
  for (int first = 0; first < text.count; first += block_rows) {
    const Segment block{text.first + first, std::min(block_rows, text.count - first)};
    const Matrix scores = scores_for(block.count * heads_, memory.length());
    std::fill_n(scores.data, scores.rows * scores.stride, 0.0F);
    for (int row = 0; related() && row < block.count; ++row) {
      add_relation_scores(block.first + row, relations_.ids[first + row].data(),
                          scores.row_block(row * heads_, heads_));
    }
    for (int head = 0; bias && head < heads_; ++head) {
      bias(head, first, of_head(scores, head, heads_));
    }
    attend_to(memory, queries_.row_block(block), scores, mixed_.row_block(block));
    for (int row = 0; related() && row < block.count; ++row) {
      sum_by_relation(block.first + row, relations_.ids[first + row].data(),
                      scores.row_block(row * heads_, heads_));
    }
  }
}

void BatchAttention::attend_along(const native::Edges& edges, ConstMatrix projected) {
  const int head_width = queries_.columns / heads_;
  const auto head_of = [&](auto all, int head) {
    return all.column_block(head * head_width, head_width);
  };
  for (int node = 0; node < queries_.rows; ++node) {
    const auto [first, count] = edges.into[node];
    const std::span<const int> sources = std::span(edges.sources).subspan(first, count);
    const Matrix scores = scores_for(heads_, count);
    for (int head = 0; head < heads_; ++head) {
      dot_rows(head_of(queries_, head)[node], head_of(projected, head), sources,
               scores[head].data());
    }
    if (related()) {
      add_relation_scores(node, &edges.relations[first], scores);
    }
    softmax_rows(scores);
    for (int head = 0; head < heads_; ++head) {
      mix_rows(scores[head].data(), head_of(projected, heads_ + head), sources,
               head_of(mixed_, head)[node]);
    }
    if (related()) {
      sum_by_relation(node, &edges.relations[first], scores);
    }
  }
}

void BatchAttention::finish() const {
  if (related()) {
    multiply(by_relation_, relations_.vectors, by_head(mixed_, heads_), {.accumulate = true});
  }
}

}  // namespace espalier::cpu
