#include <cmath>
#include <format>
#include <limits>

#include "espalier/layers.h"
#include "layers/tuned_attention.h"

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
    const auto mixed = layers::matmul(layers::matmul(all, memory.keys).softmax(3), memory.values);
    return mixed.transpose(1, 2).reshape(queries.sizes());
  }

  const auto q = split_heads(queries, heads);
  auto scores = layers::matmul(q, memory.keys);
  torch::Tensor by_relation;
  if (related) {
    by_relation = layers::matmul(q, terms.relation_vectors.t());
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
  auto mixed = layers::matmul(weights, memory.values);
  if (related) {
    const auto shares =
        torch::zeros_like(by_relation).scatter_add(3, terms.relations.expand_as(weights), weights);
    mixed = mixed + layers::matmul(shares, terms.relation_vectors);
  }
  return mixed.transpose(1, 2).flatten(2);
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
  const auto keys_values = key_value->forward(sequence);
  if (key_value->packed() != nullptr) {
    AttentionMemory memory = cpu::lay_out(keys_values, heads);
    memory.lengths = lengths;
    return memory;
  }
  const auto both = keys_values.chunk(2, -1);
  return {split_heads(both[0], heads).transpose(2, 3).contiguous(),
          split_heads(both[1], heads).contiguous(), lengths};
}

AttentionMemory AttentionImpl::remember_for_all(const torch::Tensor& sequence) const {
  TORCH_CHECK(sequence.dim() == 2, "a sequence for all must be [m, d], not ", sequence.sizes());
  AttentionMemory memory = remember(sequence.unsqueeze(0));
  if (const cpu::PackedLinear* tuned = key_value->packed()) {
    memory.packed = std::make_shared<cpu::PackedMemory>(memory, tuned->precision());
  }
  return memory;
}

torch::Tensor AttentionImpl::forward(const torch::Tensor& x, const AttentionMemory& memory,
                                     const PairTerms& terms) const {
  TORCH_CHECK(x.dim() == 3 && (memory.keys.size(0) == 1 || memory.keys.size(0) == x.size(0)),
              "queries of ", x.sizes(), " do not fit keys of ", memory.keys.sizes());
  const auto queries =
      query->forward(x, {.scale = 1 / std::sqrt(static_cast<double>(memory.keys.size(2)))});
  if (query->packed() == nullptr) {
    return output->forward(attend(queries, memory, terms));
  }
  const bool plain = !terms.bias.defined() && !terms.relation_vectors.defined();
  return output->forward(memory.packed && plain ? memory.packed->attend(queries)
                                                : cpu::attend(queries, memory, terms));
}

}  // namespace espalier::layers
