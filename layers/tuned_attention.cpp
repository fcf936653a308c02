#include "layers/tuned_attention.h"

#include "kernels/rows.h"
#include "layers/tensor_view.h"

namespace espalier::cpu {
namespace {

/// `bias` is [H, n, m].
BatchAttention::Bias adding(at::TensorAccessor<float, 3> bias) {
  return [bias](int head, int first, Matrix scores) {
    for (int row = 0; row < scores.rows; ++row) {
      for (int key = 0; key < scores.columns; ++key) {
        scores[row][key] += bias[head][first + row][key];
      }
    }
  };
}

}  // namespace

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
      native::copy(sequences(b).column_block(width + (head * head_width), head_width),
                   values(b, head));
    }
  }
  return memory;
}

AttentionHeads heads_of(const layers::AttentionMemory& memory, int utterance, int length) {
  const Matrix first_keys = MatrixStack(memory.keys)(utterance);
  const auto width = static_cast<int>(memory.keys.size(1) * memory.keys.size(2));
  return {first_keys.row_block(0, width).column_block(0, length),
          MatrixStack(memory.values)(utterance), memory.values.size(2) * memory.values.size(3)};
}

at::Tensor attend(const at::Tensor& queries, const layers::AttentionMemory& memory,
                  const layers::PairTerms& terms) {
  at::Tensor mixed = at::empty_like(queries);
  const bool related = terms.relation_vectors.defined();
  if (memory.packed && !related && !terms.bias.defined()) {
    memory.packed->attend(rows_of(queries), rows_of(mixed));
    return mixed;
  }
  const auto batch = static_cast<int>(queries.size(0));
  const auto rows = static_cast<int>(queries.size(1));
  const auto heads = static_cast<int>(memory.keys.size(1));
  const auto keys = static_cast<int>(memory.keys.size(3));
  const auto bias =
      terms.bias.defined() ? terms.bias.expand({batch, heads, rows, keys}) : at::Tensor();
  const auto lengths = memory.lengths.defined() ? memory.lengths.expand(batch) : at::Tensor();
  const auto ids = related ? terms.relations.contiguous() : at::Tensor();
  const auto vectors = related ? terms.relation_vectors.contiguous() : at::Tensor();
  native::Relations relations;
  if (related) {
    TORCH_CHECK(ids.sizes() == at::IntArrayRef({rows, keys}), "relations must be [n, m]");
    relations = {rows_of(vectors), {ids.const_data_ptr<std::int64_t>(), rows, keys}};
  }

  BatchAttention attention(rows_of(queries), heads, relations, rows_of(mixed));
  for (int b = 0; b < batch; ++b) {
    const int length = lengths.defined() ? lengths.accessor<std::int64_t, 1>()[b] : keys;
    attention.attend({b * rows, rows}, heads_of(memory, b, length),
                     bias.defined() ? adding(bias.accessor<float, 4>()[b]) : nullptr);
  }
  attention.finish();
  return mixed;
}

}  // namespace espalier::cpu
