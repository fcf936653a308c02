#include "slclf/labels.h"

namespace espalier::slclf {

SpanLabels::SpanLabels(std::span<const OntologyItem> items, std::span<const OntologyEdge> edges) {
  const auto is_intent = [&](int item) { return items[item].kind == ItemKind::intent; };
  std::vector<int> domains(items.size());
  for (const auto [parent, child] : edges) {
    domains[child] = is_intent(child) ? parent : 0;
  }
  for (const auto [parent, child] : edges) {
    if (is_intent(parent)) {
      labels.push_back({parent, child});
      triples.insert(triples.end(), {domains[parent], parent, child});
    }
  }
}

std::vector<Label> unsaid_labels(const Options& given, std::span<const LabelCount> counts) {
  const std::int64_t least = given.integer("label_count", 1, 1 << 20);
  const bool classifies = given.flag("classifier");
  std::vector<Label> unsaid;
  for (const auto& [label, count] : counts) {
    if (classifies && count >= least && (label.value || !label.slot)) {
      unsaid.push_back(label);
    }
  }
  return unsaid;
}

}  // namespace espalier::slclf
