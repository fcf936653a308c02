#include "relanet/label_graph.h"

#include <algorithm>
#include <map>
#include <numeric>

namespace espalier::relanet {

LabelNodes::LabelNodes(const std::vector<std::string>& families, int intents) : intents_(intents) {
  std::map<std::string, int> numbers;
  for (const std::string& family : families) {
    parents_.push_back(
        family.empty()
            ? -1
            : numbers.try_emplace(family, static_cast<int>(numbers.size())).first->second);
  }
  pseudo_slots_ = static_cast<int>(numbers.size());
}

void LabelNodes::relate_by_statistics(std::span<const std::vector<int>> rows, double weak,
                                      double strong, Relations& relations) const {
  std::map<std::pair<int, int>, int> together;
  for (const std::vector<int>& row : rows) {
    for (const int from : row) {
      for (const int to : row) {
        ++together[{from, to}];
      }
    }
  }
  for (const auto& [pair, count] : together) {
    const auto [from, to] = pair;
    const double probability = static_cast<double>(count) / together.at({from, from});
    if (from != to && probability >= weak) {
      const Relation to_intent = from < tags() ? slot_to_intent : intent_to_intent;
      const Relation to_slot = from < tags() ? slot_to_slot : intent_to_slot;
      relations[(to * size()) + from] = static_cast<std::int8_t>(
          (to < tags() ? to_slot : to_intent) + (probability >= strong ? 4 : 0));
    }
  }
}

void LabelNodes::relate_by_hierarchy(Relations& relations) const {
  const auto join = [&](int upper, int lower, Relation down, Relation up) {
    relations[(lower * size()) + upper] = down;
    relations[(upper * size()) + lower] = up;
  };
  for (int slot = 0; slot < slots(); ++slot) {
    join(begin(slot), begin(slot) + 1, begin_to_inside, inside_to_begin);
    if (parents_[slot] >= 0) {
      join(intent(intents_) + parents_[slot], begin(slot), parent_to_child, child_to_parent);
    }
  }
}

LabelGraph::LabelGraph(std::span<const std::int8_t> relations, int size)
    : sources_(size), neighbours_(size) {
  for (int to = 0; to < size; ++to) {
    for (int from = 0; from < size; ++from) {
      if (const std::int8_t relation = relations[(to * size) + from]; relation != no_relation) {
        sources_[to].at(relation - 1).push_back(from);
        neighbours_[to].push_back(from);
        neighbours_[from].push_back(to);
      }
    }
  }
}

Subgraphs LabelGraph::whole() const {
  std::vector<int> all(sources_.size());
  std::iota(all.begin(), all.end(), 0);
  return induced_by({&all, 1});
}

Subgraphs LabelGraph::around(std::span<const std::vector<int>> centres) const {
  std::vector<std::vector<int>> members;
  for (const std::vector<int>& own : centres) {
    std::vector<int>& near = members.emplace_back(own);
    for (const int centre : own) {
      near.insert(near.end(), neighbours_[centre].begin(), neighbours_[centre].end());
    }
    std::ranges::sort(near);
    near.erase(std::ranges::unique(near).begin(), near.end());
  }
  return induced_by(members);
}

Subgraphs LabelGraph::induced_by(std::span<const std::vector<int>> members) const {
  Subgraphs result;
  // For each subgraph and each node of the whole, its place in `result.nodes`, or -1.
  std::vector<std::vector<int>> places;
  for (const std::vector<int>& own : members) {
    std::vector<int>& place_of = places.emplace_back(sources_.size(), -1);
    for (const int node : own) {
      place_of[node] = static_cast<int>(result.nodes.size());
      result.nodes.push_back(node);
      result.owners.push_back(std::ssize(places) - 1);
    }
  }
  for (int relation = 0; relation < relation_count; ++relation) {
    for (std::int64_t target = 0; target < std::ssize(result.nodes); ++target) {
      const std::int64_t offset = std::ssize(result.sources);
      for (const int source : sources_[result.nodes[target]][relation]) {
        if (const int place = places[result.owners[target]][source]; place >= 0) {
          result.sources.push_back(place);
        }
      }
      if (std::ssize(result.sources) > offset) {
        result.offsets.push_back(offset);
        result.targets.push_back(target);
        ++result.bundles[relation];
      }
    }
  }
  return result;
}

}  // namespace espalier::relanet
