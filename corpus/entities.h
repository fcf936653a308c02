#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "espalier/frame.h"
#include "espalier/ontology.h"
#include "text/vocabulary.h"

namespace espalier {

/// A list of values, in which no words mean two.
class Glossary {
 public:
  /// Has `words` mean `value`, which may be themselves. Throws InputError if either is blank or
  /// already means something else.
  void add(const std::string& words, const std::string& value);

  /// What `words` mean, or null.
  const ListEntry* find(std::string_view words) const;

  const std::vector<ListEntry>& entries() const { return entries_; }

 private:
  std::vector<ListEntry> entries_;
  /// By folded words.
  TextMap<std::size_t> numbers_;
};

/// A kind of value, as Rasa, Snips and their like declare one.
struct Entity {
  Glossary glossary;
  std::vector<std::string> patterns;
  /// It also takes values that are not in its glossary.
  bool open = true;
  std::optional<ValueType> type = std::nullopt;

  /// Gives a said `slot` its canonical value. A closed entity learns words that it lacks.
  void resolve(Slot& slot);
};

/// What data says of its slots beyond its rows.
struct Entities {
  std::map<std::string, Entity> by_name;
  /// The name of the entity of each intent's slot. An empty intent stands for all.
  std::map<std::pair<std::string, std::string>, std::string> of_slot;
  /// The slots that an intent declares, whether or not any row has them. They have no rules.
  std::map<std::string, std::vector<SlotSpec>> declared_slots;
  std::string language = Ontology().language;
  /// The intents that the data gives as templates, with their slots, lists and rules.
  Ontology templates = {};

  /// The name of the entity that fills a slot, or null.
  const std::string* name_for(const std::string& domain, const std::string& intent,
                              const std::string& slot) const;

  /// Gives a slot of `only_domain` that has an entity its rule, and `ontology` the entity's list.
  void apply(const std::string& intent, SlotSpec& slot, Ontology& ontology) const;
};

/// For data that names no domain.
inline constexpr const char* only_domain = "general";

}  // namespace espalier
