#pragma once

#include <span>
#include <string>
#include <vector>

#include "espalier/graph.h"
#include "espalier/label.h"
#include "espalier/options.h"

namespace espalier::relanet {

/// The paper's labels name no domain and tie no slot to an intent.
struct Labels {
  Labels(const Options& given, std::span<const OntologyItem> items,
         std::span<const OntologyEdge> edges, std::span<const LabelCount> counts);

  std::vector<Label> spans;
  std::vector<Label> utterance;
  /// For each span label, its domain and what its name has before a dot.
  std::vector<std::string> families;
};

}  // namespace espalier::relanet
