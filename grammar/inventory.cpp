#include "grammar/inventory.h"

#include <algorithm>

#include "io/quoting.h"

namespace espalier {

Inventory::Inventory(const Ontology& ontology, std::vector<std::string> values)
    : values_(std::move(values)) {
  for (const DomainSpec& domain : ontology.domains) {
    const int index = static_cast<int>(domains_.size());
    domains_.push_back({domain.name, domain.description});
    for (const IntentSpec& intent : domain.intents) {
      std::vector<SlotId> slots;
      slots.reserve(intent.slots.size());
      for (const SlotSpec& slot : intent.slots) {
        slots.push_back(add_slot(index, slot));
      }
      std::ranges::sort(slots);
      intents_.push_back({index, intent.name, intent.description, std::move(slots)});
    }
  }
  actions_.first_intent = 1 + static_cast<int>(values_.size());
  actions_.first_slot = actions_.first_intent + static_cast<int>(intents_.size());
  actions_.first_copy = actions_.first_slot + static_cast<int>(slots_.size());
}

SlotId Inventory::add_slot(int domain, const SlotSpec& slot) {
  auto entry = std::ranges::find_if(slots_, [&](const SlotEntry& known) {
    return known.domain == domain && known.name == slot.name;
  });
  if (entry == slots_.end()) {
    entry = slots_.insert(entry, {domain, slot.name});
  }
  if (entry->description.empty()) {
    entry->description = slot.description;
  }
  return SlotId{static_cast<int>(entry - slots_.begin())};
}

IntentId Inventory::find_intent(std::string_view domain, std::string_view name) const {
  const auto entry = std::ranges::find_if(intents_, [&](const IntentEntry& known) {
    return known.name == name && domains_[known.domain].name == domain;
  });
  return entry == intents_.end() ? IntentId::none
                                 : IntentId{static_cast<int>(entry - intents_.begin())};
}

std::vector<std::string> Inventory::item_keys() const {
  std::vector<std::string> keys;
  keys.reserve(intents_.size() + slots_.size() + domains_.size());
  for (const IntentEntry& intent : intents_) {
    keys.push_back(quote(domains_[intent.domain].name) + " intent " + quote(intent.name));
  }
  for (const SlotEntry& slot : slots_) {
    keys.push_back(quote(domains_[slot.domain].name) + " slot " + quote(slot.name));
  }
  for (const DomainEntry& domain : domains_) {
    keys.push_back(quote(domain.name));
  }
  return keys;
}

}  // namespace espalier
