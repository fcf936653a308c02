#include "engine/encoder_input.h"

#include <re2/re2.h>
#include <algorithm>

namespace espalier {

EncoderInputs::EncoderInputs(const ModelInfo& info)
    : vocabulary_(info.words),
      tokenizer_(info.tokenizer.untrained()),
      rule_evidence_(info.rule_evidence()),
      splits_camel_case_(info.has_pretrained_items()) {}

void EncoderInputs::append(const Utterance& utterance, native::TokenBatch& batch) const {
  batch.texts.push_back({static_cast<int>(batch.ids.size()), utterance.size()});
  for (int at = 0; at < utterance.size(); ++at) {
    const std::string_view folded = utterance.folded({at, at});
    batch.ids.push_back(static_cast<int>(vocabulary_.id(folded)));
    batch.tokens.push_back({std::string(folded), utterance.tokens()[at].after_space});
  }
}

/// One text of each item, in which an underscore stands for a space.
native::TokenBatch EncoderInputs::batch_of(const std::vector<OntologyItem>& items,
                                           std::string OntologyItem::* text) const {
  native::TokenBatch batch;
  for (const OntologyItem& item : items) {
    std::string words = item.*text;
    std::ranges::replace(words, '_', ' ');
    if (splits_camel_case_) {
      static const RE2 hump(R"((\p{Ll})(\p{Lu}))");
      RE2::GlobalReplace(&words, hump, R"(\1 \2)");
    }
    append(tokenizer_.uncut(std::move(words)), batch);
  }
  return batch;
}

native::TokenBatch EncoderInputs::batch(Utterances utterances) const {
  native::TokenBatch all;
  for (const auto& [utterance, matches] : utterances) {
    append(*utterance, all);
    if (rule_evidence_) {
      all.matches.push_back(matches);
    }
  }
  return all;
}

native::OntologyGraph EncoderInputs::graph(const Inventory& inventory) const {
  using enum ItemKind;
  const int first_slot = static_cast<int>(inventory.intents().size());
  const int first_domain = first_slot + static_cast<int>(inventory.slots().size());
  const std::vector<std::string> keys = inventory.item_keys();
  native::OntologyGraph graph;
  const auto add = [&](ItemKind kind, const auto& entry) {
    graph.items.push_back({kind, entry.name, entry.description, keys[graph.items.size()]});
    return static_cast<int>(graph.items.size()) - 1;
  };
  for (const Inventory::IntentEntry& entry : inventory.intents()) {
    const int item = add(intent, entry);
    graph.edges.push_back({first_domain + entry.domain, item});
    for (const SlotId child : entry.slots) {
      graph.edges.push_back({item, first_slot + number(child)});
    }
  }
  for (const Inventory::SlotEntry& entry : inventory.slots()) {
    graph.edges.push_back({first_domain + entry.domain, add(slot, entry)});
  }
  for (const Inventory::DomainEntry& entry : inventory.domains()) {
    add(domain, entry);
  }
  graph.names = batch_of(graph.items, &OntologyItem::name);
  graph.descriptions = batch_of(graph.items, &OntologyItem::description);
  return graph;
}

}  // namespace espalier
