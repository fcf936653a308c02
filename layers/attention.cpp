#include <cmath>
#include <format>
#include <limits>
#include <vector>

#include "espalier/layers.h"
#include "layers/kernels.h"
#include "layers/tensor_view.h"

// Relations never become an [n, m, d] tensor. A query is multiplied by the R relation vectors once
// and the products are gathered; a row's weights are summed by relation and multiplied once.
namespace espalier::layers {
namespace {

/// [B, n, d] to [B, H, n, d / H]
torch::Tensor split_heads(const torch::Tensor& x, std::int64_t heads) {
  return x.unflatten(-1, {heads, -1}).transpose(1, 2);
}

torch::Tensor attend(const torch::Tensor& queries, const AttentionMemory& memory,
                     const PairTerms& terms) {
  const std::int64_t heads = memory.keys.size(1);
  const bool related = terms.relation_vectors.defined();
  if (memory.keys.size(0) == 1 && !related && !terms.bias.defined() && !memory.lengths.defined()) {
    // Every query sees the same keys, so the batch is one long sequence.
    const auto all = split_heads(queries.flatten(0, 1).unsqueeze(0), heads);
    const auto keys = memory.keys.transpose(2, 3).contiguous();
    const auto mixed =
        torch::scaled_dot_product_attention(all, keys, memory.values, {}, 0, false, /*scale=*/1);
    return mixed.transpose(1, 2).reshape(queries.sizes());
  }

  const auto q = split_heads(queries, heads);
  auto scores = q.matmul(memory.keys);
  torch::Tensor by_relation;
  if (related) {
    by_relation = q.matmul(terms.relation_vectors.t());
    scores = scores + by_relation.gather(3, terms.relations.expand_as(scores));
  }
  if (terms.bias.defined()) {
    scores = scores + terms.bias;
  }
  if (memory.lengths.defined()) {
    const auto padding = torch::arange(scores.size(3), memory.lengths.options()) >=
                         memory.lengths.view({-1, 1, 1, 1});
    const auto cuts = torch::where(padding, -std::numeric_limits<float>::infinity(), 0.0F);
    scores = scores + cuts.to(scores.scalar_type());
  }
  const auto weights = scores.softmax(3);
  auto mixed = weights.matmul(memory.values);
  if (related) {
    const auto shares =
        torch::zeros_like(by_relation).scatter_add(3, terms.relations.expand_as(weights), weights);
    mixed = mixed + shares.matmul(terms.relation_vectors);
  }
  return mixed.transpose(1, 2).flatten(2);
}

/// The relations' part in one head of the tuned path. Without relations it does nothing.
class RelationTerms {
 public:
  RelationTerms(const PairTerms& terms, std::int64_t queries, std::int64_t keys) {
    if (terms.relation_vectors.defined()) {
      TORCH_CHECK(terms.relations.sizes() == torch::IntArrayRef({queries, keys}),
                  "relations must be [n, m]");
      ids_ = terms.relations.contiguous();
      vectors_ = terms.relation_vectors.contiguous();
      transposed_ = vectors_.t().contiguous();
      by_relation_ = torch::empty({queries, vectors_.size(0)});
    }
  }

  void add_to_scores(cpu::ConstMatrix queries, cpu::Matrix scores) const {
    if (ids_.defined()) {
      const cpu::Matrix products = cpu::rows_of(by_relation_);
      cpu::multiply(queries, cpu::rows_of(transposed_), products);
      for_each_pair(scores, [&](int row, std::int64_t relation, float& score) {
        score += products[row][relation];
      });
    }
  }

  void add_to_values(cpu::Matrix weights, cpu::Matrix out) const {
    if (ids_.defined()) {
      const cpu::Matrix shares = cpu::rows_of(by_relation_);
      std::fill_n(shares.data, shares.rows * shares.columns, 0.0F);
      for_each_pair(weights, [&](int row, std::int64_t relation, float weight) {
        shares[row][relation] += weight;
      });
      cpu::multiply(shares, cpu::rows_of(vectors_), out, {.accumulate = true});
    }
  }

 private:
  void for_each_pair(cpu::Matrix pairs, const auto& visit) const {
    const auto ids = ids_.accessor<std::int64_t, 2>();
    for (int row = 0; row < pairs.rows; ++row) {
      for (int key = 0; key < pairs.columns; ++key) {
        visit(row, ids[row][key], pairs[row][key]);
      }
    }
  }

  torch::Tensor ids_;
  torch::Tensor vectors_;
  torch::Tensor transposed_;
  torch::Tensor by_relation_;
};

torch::Tensor attend_tuned(const torch::Tensor& queries, const AttentionMemory& memory,
                           const PairTerms& terms) {
  const auto batch = static_cast<int>(queries.size(0));
  const auto rows = static_cast<int>(queries.size(1));
  const auto heads = static_cast<int>(memory.keys.size(1));
  const auto head_width = static_cast<int>(memory.keys.size(2));
  const auto padded_length = static_cast<int>(memory.keys.size(3));
  const auto bias = terms.bias.defined() ? terms.bias.expand({batch, heads, rows, padded_length})
                                         : torch::Tensor();
  const RelationTerms relations(terms, rows, padded_length);

  torch::Tensor mixed = torch::empty_like(queries);
  const cpu::MatrixStack all_queries(queries);
  const cpu::MatrixStack keys(memory.keys);
  const cpu::MatrixStack values(memory.values);
  const cpu::MatrixStack outputs(mixed);
  std::vector<float> workspace(static_cast<std::size_t>(rows) * padded_length);
  for (int b = 0; b < batch; ++b) {
    const int length =
        memory.lengths.defined() ? memory.lengths.accessor<std::int64_t, 1>()[b] : padded_length;
    const cpu::Matrix scores{workspace.data(), rows, length};
    for (int head = 0; head < heads; ++head) {
      const cpu::Matrix q = all_queries(b).column_block(head * head_width, head_width);
      const cpu::Matrix out = outputs(b).column_block(head * head_width, head_width);
      cpu::multiply(q, keys(b, head).column_block(0, length), scores);
      relations.add_to_scores(q, scores);
      for (int row = 0; row < rows; ++row) {
        if (bias.defined()) {
          const auto biases = bias.accessor<float, 4>()[b][head][row];
          for (int key = 0; key < length; ++key) {
            scores[row][key] += biases[key];
          }
        }
        cpu::softmax(scores[row]);
      }
      cpu::multiply(scores, values(b, head).row_block(0, length), out);
      relations.add_to_values(scores, out);
    }
  }
  return mixed;
}

}  // namespace

AttentionImpl::AttentionImpl(std::int64_t width, std::int64_t head_count) : heads(head_count) {
  if (heads < 1 || width % heads != 0) {
    throw Error(std::format("a width of {} cannot be split among {} heads", width, heads));
  }
  query = register_module("query", Linear(width, width));
  key_value = register_module("key_value", Linear(width, 2 * width));
  output = register_module("output", Linear(width, width));
}

AttentionMemory AttentionImpl::remember(const torch::Tensor& sequence,
                                        const torch::Tensor& lengths) const {
  const auto both = key_value->forward(sequence).chunk(2, -1);
  return {split_heads(both[0], heads).transpose(2, 3).contiguous(),
          split_heads(both[1], heads).contiguous(), lengths};
}

torch::Tensor AttentionImpl::forward(const torch::Tensor& x, const AttentionMemory& memory,
                                     const PairTerms& terms) const {
  TORCH_CHECK(x.dim() == 3 && (memory.keys.size(0) == 1 || memory.keys.size(0) == x.size(0)),
              "queries of ", x.sizes(), " do not fit keys of ", memory.keys.sizes());
  const auto queries =
      query->forward(x).mul_(1 / std::sqrt(static_cast<double>(memory.keys.size(2))));
  const bool tuned = query->packed() != nullptr;
  return output->forward(tuned ? attend_tuned(queries, memory, terms)
                               : attend(queries, memory, terms));
}

}  // namespace espalier::layers
