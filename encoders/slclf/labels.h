#pragma once

#include <span>
#include <vector>

#include "espalier/graph.h"
#include "espalier/label.h"
#include "espalier/options.h"

namespace espalier::slclf {

/// One for each slot of each intent.
struct SpanLabels {
  SpanLabels(std::span<const OntologyItem> items, std::span<const OntologyEdge> edges);

  std::vector<Label> labels;
  /// Three items for each label: its domain, its intent and its slot.
  std::vector<int> triples;
};

/// The classifier's labels: the implied values and slotless intents that are frequent enough.
std::vector<Label> unsaid_labels(const Options& given, std::span<const LabelCount> counts);

}  // namespace espalier::slclf
