#include "corpus/entities.h"

#include <fmt/format.h>

#include "io/json.h"
#include "io/quoting.h"
#include "io/unicode.h"
#include "ontology/narrow.h"
#include "ontology/value_types.h"
#include "text/utterance.h"

namespace espalier {

void Glossary::add(const std::string& words, const std::string& value) {
  const std::string folded_words = fold(words);
  const std::string folded_value = fold(value);
  if (folded_words.empty() || folded_value.empty()) {
    refuse_record("a value or a synonym is blank");
  }
  for (const std::string* form : {&value, &words}) {
    if (const ListEntry* known = find(*form);
        known != nullptr && fold(known->value) != folded_value) {
      refuse_record(fmt::format("{} cannot mean {}, because {} already means {}", quote(words),
                                quote(value), quote(*form), quote(known->value)));
    }
  }
  const auto [entry, added] = numbers_.emplace(folded_value, entries_.size());
  const std::size_t number = entry->second;
  if (added) {
    entries_.push_back({std::string(trim(value))});
  }
  if (numbers_.emplace(folded_words, number).second) {
    entries_[number].synonyms.emplace_back(trim(words));
  }
}

const ListEntry* Glossary::find(std::string_view words) const {
  const auto found = numbers_.find(fold(words));
  return found == numbers_.end() ? nullptr : &entries_[found->second];
}

void Entity::resolve(Slot& slot) {
  const std::string words = slot.raw.value_or(slot.value);
  const ListEntry* entry = glossary.find(words);
  if (entry == nullptr && !open && !fold(words).empty()) {
    glossary.add(words, words);
  }
  slot.value = entry == nullptr ? words : entry->value;
  slot.raw = slot.value == words ? std::nullopt : std::optional(words);
}

const std::string* Entities::name_for(const std::string& domain, const std::string& intent,
                                      const std::string& slot) const {
  for (const std::string& owner : {intent, std::string()}) {
    if (const auto found = of_slot.find({owner, slot});
        found != of_slot.end() && domain == only_domain) {
      return &found->second;
    }
  }
  return nullptr;
}

void Entities::apply(const std::string& intent, SlotSpec& slot, Ontology& ontology) const {
  const std::string& name = *name_for(only_domain, intent, slot.name);
  const Entity& entity = by_name.at(name);
  slot.rule = {
      .span = entity.open, .patterns = entity.patterns, .children = std::move(slot.rule.children)};
  if (entity.type && has_type(ontology.language, *entity.type)) {
    slot.rule.types = {{*entity.type}};
  }
  if (!entity.glossary.entries().empty()) {
    slot.rule.lists = {adopt_list({name, entity.glossary.entries()}, ontology)};
  }
  if (const auto slots = declared_slots.find(intent); slots != declared_slots.end()) {
    if (const SlotSpec* declared = find_named(slots->second, slot.name)) {
      slot.required |= declared->required;
      slot.repeated |= declared->repeated;
    }
  }
}

}  // namespace espalier
