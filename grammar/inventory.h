#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "espalier/ontology.h"
#include "grammar/actions.h"
#include "text/vocabulary.h"

namespace espalier {

/// Numbers all that a model can name. The numbers index its weights, so they follow from the
/// model's own ontology and never from a request.
class Inventory {
 public:
  struct DomainEntry {
    std::string name;
    std::string description;
  };

  struct IntentEntry {
    int domain = 0;
    std::string name;
    std::string description;
    /// In increasing order.
    std::vector<SlotId> slots;
  };

  struct SlotEntry {
    int domain = 0;
    std::string name;
    /// The first that any of the domain's intents gives it.
    std::string description;
  };

  /// `values` are the canonical values that the model can imply.
  Inventory(const Ontology& ontology, std::vector<std::string> values);

  const ActionSpace& actions() const { return actions_; }
  const std::vector<DomainEntry>& domains() const { return domains_; }
  const std::vector<IntentEntry>& intents() const { return intents_; }
  const std::vector<SlotEntry>& slots() const { return slots_; }
  const std::vector<std::string>& values() const { return values_; }

  const IntentEntry& operator[](IntentId intent) const { return intents_[number(intent)]; }
  const SlotEntry& operator[](SlotId slot) const { return slots_[number(slot)]; }

  /// None if there is no such intent.
  IntentId find_intent(std::string_view domain, std::string_view name) const;

  /// The items of the ontology's graph are the intents, then the slots, then the domains.
  int item_count() const {
    return static_cast<int>(intents_.size() + slots_.size() + domains_.size());
  }

  /// For each intent and slot, the item of its domain.
  std::vector<int> domain_items() const;

  /// For each item, a text that stands for it in any inventory.
  std::vector<std::string> item_keys() const;

 private:
  /// `known` holds the slots that the domain has so far.
  SlotId add_slot(int domain, const SlotSpec& slot, TextMap<SlotId>& known);

  ActionSpace actions_;
  std::vector<DomainEntry> domains_;
  std::vector<IntentEntry> intents_;
  std::vector<SlotEntry> slots_;
  std::vector<std::string> values_;
  /// By domain, and then by intent.
  TextMap<TextMap<IntentId>> intent_ids_;
};

}  // namespace espalier
