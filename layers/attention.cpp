#include <fmt/format.h>
#include <cmath>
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

/// The softmax of `scores` [B, E, H] over the edges that lead into each of `nodes`.
torch::Tensor softmax_by_target(const torch::Tensor& scores, const torch::Tensor& targets,
                                std::int64_t nodes) {
  const auto zeros = scores.new_zeros({scores.size(0), nodes, scores.size(2)});
  const auto peaks = zeros.scatter_reduce(1, targets.view({1, -1, 1}).expand_as(scores),
                                          scores.detach(), "amax", /*include_self=*/false);
  const auto powers = (scores - peaks.index_select(1, targets)).exp();
  return powers / zeros.index_add(1, targets, powers).index_select(1, targets);
}

AttentionMemory memory_of(const AttentionImpl& layer, const torch::Tensor& keys_values,
                          const torch::Tensor& lengths) {
  if (layer.key_value->packed() != nullptr) {
    AttentionMemory memory = cpu::lay_out(keys_values, layer.heads);
    memory.lengths = lengths;
    return memory;
  }
  const auto both = keys_values.chunk(2, -1);
  return {split_heads(both[0], layer.heads).transpose(2, 3).contiguous(),
          split_heads(both[1], layer.heads).contiguous(), lengths};
}

torch::Tensor scaled_queries(const AttentionImpl& layer, const torch::Tensor& x) {
  const std::int64_t head_width = x.size(-1) / layer.heads;
  return layer.query->forward(x, {.scale = 1 / std::sqrt(static_cast<double>(head_width))});
}

torch::Tensor mix(const AttentionImpl& layer, const torch::Tensor& queries,
                  const AttentionMemory& memory, const PairTerms& terms) {
  return layer.query->packed() == nullptr ? attend(queries, memory, terms)
                                          : cpu::attend(queries, memory, terms);
}

}  // namespace

AttentionImpl::AttentionImpl(std::int64_t width, std::int64_t head_count) : heads(head_count) {
  if (heads < 1 || width % heads != 0) {
    throw Error(fmt::format("a width of {} cannot be split among {} heads", width, heads));
  }
  query = register_module("query", Linear(width, width));
  key_value = register_module("key_value", Linear(width, 2 * width));
  output = register_module("output", Linear(width, width));
}

AttentionMemory AttentionImpl::project_keys_values(const torch::Tensor& sequence,
                                                   const torch::Tensor& lengths) const {
  return memory_of(*this, key_value->forward(sequence), lengths);
}

AttentionMemory AttentionImpl::project_shared_keys_values(const torch::Tensor& sequence) const {
  TORCH_CHECK(sequence.dim() == 2, "a sequence for all must be [m, d], not ", sequence.sizes());
  AttentionMemory memory = project_keys_values(sequence.unsqueeze(0));
  if (const cpu::PackedLinear* tuned = key_value->packed()) {
    memory.packed = std::make_shared<cpu::PackedMemory>(
        cpu::heads_of(memory, 0, static_cast<int>(sequence.size(0))), tuned->precision());
  }
  return memory;
}

torch::Tensor AttentionImpl::forward(const torch::Tensor& x, const AttentionMemory& memory,
                                     const PairTerms& terms) const {
  TORCH_CHECK(x.dim() == 3 && (memory.keys.size(0) == 1 || memory.keys.size(0) == x.size(0)),
              "queries of ", x.sizes(), " do not fit keys of ", memory.keys.sizes());
  return output->forward(mix(*this, scaled_queries(*this, x), memory, terms));
}

torch::Tensor AttentionImpl::within_sequences(const torch::Tensor& x,
                                              const Padding& padding) const {
  const auto padded = [&](const torch::Tensor& rows) {
    return rows.index_select(0, padding.rows.flatten()).unflatten(0, padding.rows.sizes());
  };
  const auto mixed = mix(*this, padded(scaled_queries(*this, x)),
                         memory_of(*this, padded(key_value->forward(x)), padding.lengths), {});
  return output->forward(mixed.flatten(0, 1).index_select(0, padding.places));
}

torch::Tensor AttentionImpl::along_edges(const torch::Tensor& x, const Edges& edges) const {
  // [B, E, H, d / H]: for each edge, the row of `all` [B, n, d] at one of its ends.
  const auto at_ends = [&](const torch::Tensor& all, const torch::Tensor& ends) {
    return all.contiguous().index_select(1, ends).unflatten(2, {heads, -1});
  };
  const auto queries = scaled_queries(*this, x);
  const auto projected = key_value->forward(x).chunk(2, -1);
  auto keys = at_ends(projected[0], edges.sources);
  auto values = at_ends(projected[1], edges.sources);
  if (edges.relation_vectors.defined()) {
    const auto vectors = edges.relation_vectors.index_select(0, edges.relations).unsqueeze(1);
    keys = keys + vectors;
    values = values + vectors;
  }
  const auto scores = (at_ends(queries, edges.targets) * keys).sum(3);
  const auto weights = softmax_by_target(scores, edges.targets, x.size(1));
  const auto messages = (weights.unsqueeze(3) * values).flatten(2);
  return output->forward(torch::zeros_like(queries).index_add(1, edges.targets, messages));
}

}  // namespace espalier::layers
