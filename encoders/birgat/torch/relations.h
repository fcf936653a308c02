#pragma once

#include <optional>

#include "birgat/config.h"
#include "espalier/layers.h"
#include "espalier/plugin.h"

namespace espalier::birgat {

/// The vectors of the relations in birgat/relations.h.
class RelationsImpl : public torch::nn::Module {
 public:
  RelationsImpl(const OntologyGraph& ontology, Graph graph, std::int64_t head_width);

  /// For `count` tokens.
  layers::PairTerms between_tokens(std::int64_t count) const;

  /// Nothing if all items attend to all.
  std::optional<layers::Edges> between_items() const;

 private:
  torch::nn::Embedding distances_ = nullptr;
  torch::nn::Embedding edge_kinds_ = nullptr;
  /// [3, E]: each edge's source, target and kind.
  torch::Tensor edges_;
};
TORCH_MODULE(Relations);

}  // namespace espalier::birgat
