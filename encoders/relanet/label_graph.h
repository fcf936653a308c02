#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

// Section 3: the heterogeneous label graph. Its nodes are the tags (O, then B and I of each slot),
// then the intents, then the pseudo slots. An implied value counts as an intent.
namespace espalier::relanet {

/// Table 1's r1 to r12. Each of the first four has a strong form, four further on.
enum Relation : std::int8_t {
  no_relation = 0,
  intent_to_intent,
  intent_to_slot,
  slot_to_slot,
  slot_to_intent,
  begin_to_inside = 9,
  inside_to_begin,
  parent_to_child,
  child_to_parent,
};
inline constexpr int relation_count = 12;

/// The relation from each node to each, in rows by the node that it leads to.
using Relations = std::vector<std::int8_t>;

class LabelNodes {
 public:
  /// Slots with the same `families` entry, if it is not empty, share a pseudo slot.
  LabelNodes(const std::vector<std::string>& families, int intents);

  int tags() const { return 1 + (2 * slots()); }
  int intents() const { return intents_; }
  int size() const { return tags() + intents_ + pseudo_slots_; }

  static int begin(int slot) { return 1 + (2 * slot); }
  int intent(int index) const { return tags() + index; }

  /// Sets r1 to r8. Each of `rows` is the B nodes and intent nodes of one training row.
  void relate_by_statistics(std::span<const std::vector<int>> rows, double weak, double strong,
                            Relations& relations) const;

  /// Sets r9 to r12.
  void relate_by_hierarchy(Relations& relations) const;

 private:
  int slots() const { return static_cast<int>(parents_.size()); }

  int intents_;
  int pseudo_slots_ = 0;
  /// Each slot's pseudo slot, or -1.
  std::vector<int> parents_;
};

/// Any number of subgraphs as one, laid out for equation 1. A bundle is the edges of one relation
/// into one node, and bundles stand in order of relation.
struct Subgraphs {
  /// Each node's number in the whole graph, and the subgraph that it is in.
  std::vector<std::int64_t> nodes;
  std::vector<std::int64_t> owners;
  /// Places in `nodes`: every bundle's sources, one bundle after another, and each bundle's target.
  std::vector<std::int64_t> sources;
  std::vector<std::int64_t> targets;
  /// Where in `sources` each bundle begins.
  std::vector<std::int64_t> offsets;
  std::array<std::int64_t, relation_count> bundles = {};
};

class LabelGraph {
 public:
  LabelGraph(std::span<const std::int8_t> relations, int size);

  Subgraphs whole() const;

  /// Section 4.3.4: a subgraph for each set of nodes, of those and their neighbours.
  Subgraphs around(std::span<const std::vector<int>> centres) const;

 private:
  Subgraphs induced_by(std::span<const std::vector<int>> members) const;

  /// By target and then by relation.
  std::vector<std::array<std::vector<int>, relation_count>> sources_;
  std::vector<std::vector<int>> neighbours_;
};

}  // namespace espalier::relanet
