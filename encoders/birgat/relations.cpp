#include "birgat/relations.h"

#include <algorithm>

namespace espalier::birgat {

native::Edges item_edges(std::span<const OntologyItem> items, std::span<const OntologyEdge> edges) {
  std::vector<std::vector<int>> neighbours(items.size());
  for (const auto [parent, child] : edges) {
    neighbours[parent].push_back(child);
    neighbours[child].push_back(parent);
  }
  const auto kind_of = [&](int item) { return static_cast<int>(items[item].kind); };
  native::Edges graph;
  for (int target = 0; std::vector<int>& sources : neighbours) {
    sources.push_back(target);
    std::ranges::sort(sources);
    graph.into.push_back(
        {static_cast<int>(graph.sources.size()), static_cast<int>(sources.size())});
    for (const int source : sources) {
      graph.sources.push_back(source);
      graph.relations.push_back((kind_of(target) * item_kind_count) + kind_of(source));
    }
    ++target;
  }
  return graph;
}

}  // namespace espalier::birgat
