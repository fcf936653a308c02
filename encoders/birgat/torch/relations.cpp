#include "birgat/torch/relations.h"

#include "birgat/relations.h"

namespace espalier::birgat {

RelationsImpl::RelationsImpl(const OntologyGraph& ontology, Graph graph, std::int64_t head_width) {
  const auto vectors = [&](const char* called, std::int64_t count) {
    torch::nn::Embedding table(register_module(called, torch::nn::Embedding(count, head_width)));
    torch::nn::init::normal_(table->weight, 0, 0.1);
    return table;
  };
  distances_ = vectors("distances", distance_count);
  if (graph == Graph::none) {
    return;
  }
  const native::Edges edges = item_edges(ontology.items, ontology.edges);
  std::vector<int> targets;
  for (int item = 0; const native::Segment own : edges.into) {
    targets.insert(targets.end(), own.count, item++);
  }
  const auto longs = [](const std::vector<int>& all) { return torch::tensor(all, torch::kLong); };
  edges_ = register_buffer(
      "_edges", torch::stack({longs(edges.sources), longs(targets), longs(edges.relations)}));
  if (graph == Graph::rgat) {
    edge_kinds_ = vectors("edge_kinds", edge_kind_count);
  }
}

layers::PairTerms RelationsImpl::between_tokens(std::int64_t count) const {
  const auto positions = torch::arange(count, distances_->weight.device());
  return {.relations = (positions - positions.unsqueeze(1)).clamp(-far, far) + far,
          .relation_vectors = distances_->weight};
}

std::optional<layers::Edges> RelationsImpl::between_items() const {
  if (!edges_.defined()) {
    return std::nullopt;
  }
  return layers::Edges{edges_[0], edges_[1], edges_[2],
                       edge_kinds_ ? edge_kinds_->weight : torch::Tensor()};
}

}  // namespace espalier::birgat
