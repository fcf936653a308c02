#pragma once

#include "espalier/layers.h"
#include "espalier/plugin.h"

namespace espalier::birgat {

/// Section 3.2.1: the edge features z, which all layers and heads share.
class RelationsImpl : public torch::nn::Module {
 public:
  /// Table 3's GNN column: how items attend to each other.
  enum class Graph {
    none,  ///< All to all.
    gat,   ///< Along the ontology's edges.
    rgat,  ///< Along its edges, with a vector for each kind of edge.
  };

  RelationsImpl(const OntologyGraph& ontology, Graph graph, std::int64_t head_width);

  /// For `count` tokens: the distances -3 to 3, far left and far right.
  layers::PairTerms between_tokens(std::int64_t count) const;

  layers::PairTerms between_items() const;

 private:
  torch::nn::Embedding distances_ = nullptr;
  torch::nn::Embedding edge_kinds_ = nullptr;
  /// [I, I]. The kind of each edge, and a bias that cuts the pairs without one.
  torch::Tensor edges_;
  torch::Tensor cuts_;
};
TORCH_MODULE(Relations);

}  // namespace espalier::birgat
