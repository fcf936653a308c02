#include "relations.h"

#include <limits>

namespace espalier::birgat {
namespace {

constexpr std::int64_t far = 4;
constexpr std::int64_t item_kinds = 3;

}  // namespace

RelationsImpl::RelationsImpl(const OntologyGraph& ontology, Graph graph, std::int64_t head_width) {
  const auto vectors = [&](const char* name, std::int64_t count) {
    torch::nn::Embedding table(register_module(name, torch::nn::Embedding(count, head_width)));
    torch::nn::init::normal_(table->weight, 0, 0.1);
    return table;
  };
  distances_ = vectors("distances", (2 * far) + 1);
  if (graph == Graph::none) {
    return;
  }

  // An edge's kind is the kinds of its two ends, which gives three self-loops and both directions
  // of domain-intent, domain-slot and intent-slot.
  const std::int64_t items = std::ssize(ontology.items);
  const auto kinds = torch::full({items, items}, -1, torch::kLong);
  auto kind_of = kinds.accessor<std::int64_t, 2>();
  const auto connect = [&](int to, int from) {
    kind_of[to][from] = (static_cast<std::int64_t>(ontology.items[to].kind) * item_kinds) +
                        static_cast<std::int64_t>(ontology.items[from].kind);
  };
  for (int item = 0; item < items; ++item) {
    connect(item, item);
  }
  for (const OntologyGraph::Edge& edge : ontology.edges) {
    connect(edge.parent, edge.child);
    connect(edge.child, edge.parent);
  }
  cuts_ = register_buffer("_cuts",
                          torch::where(kinds < 0, -std::numeric_limits<float>::infinity(), 0.0F));
  if (graph == Graph::rgat) {
    edges_ = register_buffer("_edges", kinds.clamp_min(0));
    edge_kinds_ = vectors("edge_kinds", item_kinds * item_kinds);
  }
}

layers::PairTerms RelationsImpl::between_tokens(std::int64_t count) const {
  const auto positions = torch::arange(count, distances_->weight.device());
  return {.relations = (positions - positions.unsqueeze(1)).clamp(-far, far) + far,
          .relation_vectors = distances_->weight};
}

layers::PairTerms RelationsImpl::between_items() const {
  return {cuts_, edges_, edge_kinds_ ? edge_kinds_->weight : torch::Tensor()};
}

}  // namespace espalier::birgat
