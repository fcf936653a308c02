#include "grammar/inventory.h"

#include <algorithm>

#include "io/quoting.h"
#include "ontology/children.h"

namespace espalier {

Inventory::Inventory(const Ontology& ontology, std::vector<std::string> values)
    : values_(std::move(values)) {
  for (const DomainSpec& domain : ontology.domains) {
    const int index = static_cast<int>(domains_.size());
    domains_.push_back({domain.name, domain.description});
    TextMap<SlotId> slot_ids;
    for (const IntentSpec& intent : domain.intents) {
      intent_ids_[domain.name].emplace(intent.name, IntentId{static_cast<int>(intents_.size())});
      std::vector<SlotId> slots;
      slots.reserve(intent.slots.size());
      for (const SlotSpec& slot : intent.slots) {
        slots.push_back(add_slot(index, slot, slot_ids));
      }
      std::ranges::sort(slots);
      intents_.push_back({index, intent.name, intent.description, std::move(slots)});
    }
  }
  actions_.past_values = 1 + static_cast<int>(values_.size());
  actions_.first_intent = actions_.past_values + (has_children(ontology) ? 2 : 0);
  actions_.first_slot = actions_.first_intent + static_cast<int>(intents_.size());
  actions_.first_copy = actions_.first_slot + static_cast<int>(slots_.size());
}

SlotId Inventory::add_slot(int domain, const SlotSpec& slot, TextMap<SlotId>& known) {
  const auto [id, added] = known.emplace(slot.name, SlotId{static_cast<int>(slots_.size())});
  if (added) {
    slots_.push_back({domain, slot.name});
  }
  if (SlotEntry& entry = slots_[number(id->second)]; entry.description.empty()) {
    entry.description = slot.description;
  }
  return id->second;
}

IntentId Inventory::find_intent(std::string_view domain, std::string_view name) const {
  if (const auto intents = intent_ids_.find(domain); intents != intent_ids_.end()) {
    if (const auto intent = intents->second.find(name); intent != intents->second.end()) {
      return intent->second;
    }
  }
  return IntentId::none;
}

std::vector<int> Inventory::domain_items() const {
  const auto first_domain = static_cast<int>(intents_.size() + slots_.size());
  std::vector<int> items;
  const auto domain_item = [&](const auto& entry) { return first_domain + entry.domain; };
  std::ranges::transform(intents_, std::back_inserter(items), domain_item);
  std::ranges::transform(slots_, std::back_inserter(items), domain_item);
  return items;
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
