#include "corpus/induce.h"

#include <map>

#include "corpus/locate.h"

namespace espalier {
namespace {

template <typename Item>
Item& find_or_add(std::vector<Item>& items, const std::string& name) {
  Item* found = find_named(items, name);
  return found != nullptr ? *found : items.emplace_back(Item{.name = name});
}

/// The values of one slot of one domain that no span would give.
class ListBuilder {
 public:
  void add(const Slot& slot) {
    const std::string value = fold(slot.value);
    if (!value.empty()) {
      values_.try_emplace(value, slot.value);
      synonyms_.try_emplace(fold(slot.raw.value_or("")), slot.raw.value_or(""), value);
    }
  }

  /// Words can mean only one value: their own if they are one, else the first seen.
  std::vector<ListEntry> entries() const {
    std::map<std::string, ListEntry> by_value;
    for (const auto& [folded, value] : values_) {
      by_value[folded].value = value;
    }
    for (const auto& [folded, synonym] : synonyms_) {
      if (!folded.empty() && !values_.contains(folded)) {
        by_value[synonym.second].synonyms.push_back(synonym.first);
      }
    }
    std::vector<ListEntry> entries;
    entries.reserve(by_value.size());
    for (auto& [folded, entry] : by_value) {
      entries.push_back(std::move(entry));
    }
    return entries;
  }

 private:
  /// By their folded forms: each value as first written, and each synonym with its folded value.
  std::map<std::string, std::string> values_;
  std::map<std::string, std::pair<std::string, std::string>> synonyms_;
};

bool needs_list(const Slot& slot, const Record& record, const Utterance& utterance) {
  if (slot.raw && fold(*slot.raw) != fold(slot.value)) {
    return true;
  }
  return !slot.offsets &&
         (has_offsets(record.frame) || whole_occurrences(utterance, fold(slot.value)).empty());
}

using Lists = std::map<std::pair<std::string, std::string>, ListBuilder>;

void learn(const Record& record, Ontology& ontology, Lists& lists) {
  const Utterance utterance(record.input);
  for (const Domain& domain : record.frame.domains) {
    for (const Intent& intent : domain.intents) {
      IntentSpec& spec =
          find_or_add(find_or_add(ontology.domains, domain.name).intents, intent.name);
      for (const Slot& slot : intent.slots) {
        find_or_add(spec.slots, slot.name).repeated |=
            std::ranges::count(intent.slots, slot.name, &Slot::name) > 1;
        if (needs_list(slot, record, utterance)) {
          lists[{domain.name, slot.name}].add(slot);
        }
      }
    }
  }
}

}  // namespace

Ontology induce(const std::vector<Record>& records) {
  Ontology ontology;
  Lists lists;
  for (const Record& record : records) {
    learn(record, ontology, lists);
  }
  if (ontology.domains.empty()) {
    throw Error("no row has an intent, so there is no ontology to induce");
  }

  std::map<Lists::key_type, std::vector<std::string>> list_names;
  for (const auto& [owner, builder] : lists) {
    std::string name = owner.first + "." + owner.second;
    while (find_named(ontology.lists, name) != nullptr) {
      name += '_';
    }
    ontology.lists.push_back({name, builder.entries()});
    list_names[owner] = {name};
  }
  for (DomainSpec& domain : ontology.domains) {
    for (IntentSpec& intent : domain.intents) {
      for (SlotSpec& slot : intent.slots) {
        slot.rule = {.span = true, .lists = list_names[{domain.name, slot.name}]};
      }
    }
  }
  return ontology;
}

}  // namespace espalier
