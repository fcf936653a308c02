#include "relanet/labels.h"

#include <map>

namespace espalier::relanet {

Labels::Labels(const Options& given, std::span<const OntologyItem> items,
               std::span<const OntologyEdge> edges, std::span<const LabelCount> counts) {
  using enum ItemKind;
  for (const auto& [parent, child] : edges) {
    if (items[child].kind == intent) {
      utterance.emplace_back(child);
    } else if (items[parent].kind == domain) {
      const std::string& slot_name = items[child].name;
      const std::size_t dot = slot_name.find('.');
      spans.emplace_back(std::nullopt, child);
      families.push_back(dot == slot_name.npos ? ""
                                               : items[parent].key + slot_name.substr(0, dot + 1));
    }
  }
  std::map<Label, std::int64_t> implied;
  for (const auto& [label, count] : counts) {
    implied[{.slot = label.slot, .value = label.value}] += count;
  }
  for (const auto& [label, count] : implied) {
    if (label.value && count >= given.integer("label_count", 1, 1 << 20)) {
      utterance.push_back(label);
    }
  }
}

}  // namespace espalier::relanet
