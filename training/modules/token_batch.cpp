#include "training/modules/token_batch.h"

#include <algorithm>

namespace espalier {
namespace {

/// One text of each item, in which an underscore stands for a space.
TokenBatch batch_of(const std::vector<OntologyGraph::Item>& items,
                    std::string OntologyGraph::Item::* text, const Vocabulary& vocabulary) {
  std::vector<Utterance> texts;
  std::vector<const Utterance*> pointers;
  texts.reserve(items.size());
  for (const OntologyGraph::Item& item : items) {
    std::string words = item.*text;
    std::ranges::replace(words, '_', ' ');
    pointers.push_back(&texts.emplace_back(std::move(words)));
  }
  return make_batch(pointers, vocabulary);
}

}  // namespace

TokenBatch make_batch(std::span<const Utterance* const> utterances, const Vocabulary& vocabulary) {
  int longest = 1;
  for (const Utterance* utterance : utterances) {
    longest = std::max(longest, utterance->size());
  }
  TokenBatch batch{torch::zeros({std::ssize(utterances), longest}, torch::kLong),
                   torch::empty({std::ssize(utterances)}, torch::kLong)};
  auto ids = batch.ids.accessor<std::int64_t, 2>();
  auto lengths = batch.lengths.accessor<std::int64_t, 1>();
  for (std::int64_t row = 0; const Utterance* utterance : utterances) {
    std::vector<TokenText>& tokens = batch.tokens.emplace_back();
    tokens.reserve(utterance->size());
    for (int at = 0; at < utterance->size(); ++at) {
      tokens.push_back(
          {std::string(utterance->folded({at, at})), utterance->tokens()[at].after_space});
      ids[row][at] = vocabulary.id(tokens.back().folded);
    }
    lengths[row++] = utterance->size();
  }
  return batch;
}

OntologyGraph make_graph(const Inventory& inventory, const Vocabulary& vocabulary) {
  using enum OntologyGraph::Kind;
  const int first_slot = static_cast<int>(inventory.intents().size());
  const int first_domain = first_slot + static_cast<int>(inventory.slots().size());
  const std::vector<std::string> keys = inventory.item_keys();
  OntologyGraph graph;
  const auto add = [&](OntologyGraph::Kind kind, const auto& entry) {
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
  graph.names = batch_of(graph.items, &OntologyGraph::Item::name, vocabulary);
  graph.descriptions = batch_of(graph.items, &OntologyGraph::Item::description, vocabulary);
  return graph;
}

}  // namespace espalier
