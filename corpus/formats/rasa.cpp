#include "corpus/formats/rasa.h"

#include <fmt/format.h>
#include <set>

#include "corpus/assign.h"
#include "corpus/formats/foreign_pattern.h"
#include "grammar/validator.h"
#include "io/limits.h"
#include "io/quoting.h"
#include "io/suggestions.h"
#include "text/utterance.h"

namespace espalier {

void RasaReader::add_item(const std::string& kind, const Placed& name,
                          std::vector<Placed> examples) {
  for (const Placed& example : examples) {
    if (kind == "intent") {
      add_example(name.text, example.place, [&] { return RasaExample::read(example.text); });
    } else if (kind == "synonym") {
      corpus_.attempt_or_warn(example.place, [&] { synonyms_.add(example.text, name.text); });
    }
  }
  if (kind != "intent") {
    declarations_.push_back({kind, name, std::move(examples)});
  }
}

void RasaReader::add_example(const std::string& intent, const std::string& place,
                             const std::function<RasaExample()>& read) {
  RasaExample example;
  const bool added = corpus_.add(place, [&] {
    example = read();
    if (intent.empty() || example.text.empty()) {
      refuse_record("the example or the name of its intent is empty");
    }
    return Record{example.text, {{{only_domain, {{intent, example.slots}}}}}};
  });
  if (!added) {
    return;
  }
  for (const std::string& message : example.warnings) {
    corpus_.warn(place, message);
  }
  for (auto label = example.labels.begin(); const Slot& slot : example.slots) {
    const auto& [entity, group] = *label++;
    const std::string words = slot.raw.value_or(slot.value);
    if (slot.raw) {
      corpus_.attempt_or_warn(place, [&, &name = entity] {
        corpus_.entities.by_name[name].glossary.add(words, slot.value);
      });
    }
    if (!group.empty()) {
      groups_[{example.text, slot.name, slot.offsets.value_or(Offsets{}).start}] = group;
    }
    corpus_.entities.of_slot[{"", slot.name}] = entity;
    mentions_[entity].push_back({words, place});
  }
}

/// With its synonyms, unless those are among `shared` already. What `glossary` has, it keeps.
void RasaReader::add_value(const std::string& words, Glossary& glossary,
                           std::set<const ListEntry*>& shared) const {
  const ListEntry* own = glossary.find(words);
  const ListEntry* entry = synonyms_.find(own == nullptr ? words : own->value);
  if (own == nullptr) {
    glossary.add(words, entry == nullptr ? words : entry->value);
  }
  if (entry == nullptr || glossary.find(words) != glossary.find(entry->value) ||
      !shared.insert(entry).second) {
    return;
  }
  for (const std::string& synonym : entry->synonyms) {
    if (glossary.find(synonym) == nullptr) {
      glossary.add(synonym, entry->value);
    }
  }
}

void RasaReader::add_to(Entity& entity, const Declaration& declaration) {
  std::set<const ListEntry*> shared;
  for (const Placed& example : declaration.examples) {
    if (declaration.kind == "regex") {
      add_foreign_pattern(example.text, entity, example.place, corpus_);
    } else {
      corpus_.attempt_or_warn(example.place,
                              [&] { add_value(example.text, entity.glossary, shared); });
    }
  }
}

void RasaReader::declare_entities() {
  std::map<std::string, Entity>& entities = corpus_.entities.by_name;
  std::vector<std::string> names;
  for (auto& [name, mentions] : mentions_) {
    std::erase_if(mentions, [&, &entity = entities[name]](const Placed& words) {
      const ListEntry* own = entity.glossary.find(words.text);
      return synonyms_.find(own == nullptr ? words.text : own->value) == nullptr;
    });
    add_to(entities[name], {.kind = "lookup", .examples = mentions});
    names.push_back(name);
  }
  for (const Declaration& each : declarations_) {
    if (const auto& [name, place] = each.name; each.kind != "synonym" && mentions_.contains(name)) {
      add_to(entities[name], each);
    } else if (each.kind != "synonym") {
      corpus_.warn(place, fmt::format("left out: no example has the entity {} of this {}{}",
                                      quote(name), each.kind, suggestion(name, names)));
    }
  }
  std::set<std::string> values;
  for (const std::string& name : names) {
    for (const ListEntry& entry : entities[name].glossary.entries()) {
      values.insert(fold(entry.value));
    }
  }
  for (const Declaration& each : declarations_) {
    if (each.kind == "synonym" && !values.contains(fold(each.name.text))) {
      corpus_.warn(
          each.name.place,
          fmt::format("left out: no example or lookup gives an entity {} or a synonym of it",
                      quote(each.name.text)));
    }
  }
}

void RasaReader::split_intents(std::span<Record* const> rows) {
  std::set<std::string> names;
  for (const Record* row : rows) {
    names.insert(row->frame.domains.front().intents.front().name);
  }
  std::set<std::string> doubted;
  for (Record* row : rows) {
    std::vector<Intent>& intents = row->frame.domains.front().intents;
    const std::string whole = intents.front().name;
    const std::vector<std::string> parts = settings_.intents_in(whole);
    if (parts.size() < 2 || parts.size() > Limits::intents_per_frame) {
      continue;
    }
    const auto unknown =
        std::ranges::find_if(parts, [&](auto& part) { return !names.contains(part); });
    if (!settings_.has_config() && unknown != parts.end() && doubted.insert(whole).second) {
      corpus_.warn(row->place,
                   fmt::format("{} is read as several intents, though no example has {} alone; if "
                               "it is one, read the project's folder, with its config.yml",
                               quote(whole), quote(*unknown)));
    }
    intents.resize(parts.size());
    for (auto part = parts.begin(); Intent& intent : intents) {
      intent.name = *part++;
    }
    row->flat = true;
  }
  assign_slots(rows, LabelOrder::any);
}

/// Each group becomes an intent of the same name. A slot in no group belongs to them all.
void RasaReader::split_groups(Record& row) {
  const auto group_of = [&](const Slot& slot) {
    const auto found = groups_.find({row.input, slot.name, slot.offsets.value_or(Offsets{}).start});
    return found == groups_.end() ? "" : found->second;
  };
  Frame frame;
  for (const Intent& whole : row.frame.domains.front().intents) {
    std::vector<std::string> groups;
    for (const Slot& slot : whole.slots) {
      if (const std::string group = group_of(slot);
          !group.empty() && std::ranges::count(groups, group) == 0) {
        groups.push_back(group);
      }
    }
    groups.resize(std::max<std::size_t>(groups.size(), 1));
    for (const std::string& group : groups) {
      Intent intent = whole;
      std::erase_if(intent.slots, [&](const Slot& slot) {
        return !group_of(slot).empty() && group_of(slot) != group;
      });
      frame.append(only_domain, std::move(intent));
    }
  }
  check_size(frame);
  row.frame = std::move(frame);
}

void RasaReader::finish(std::span<Record* const> rows) {
  declare_entities();
  settings_.apply(rows, corpus_);
  split_intents(rows);
  for (Record* row : groups_.empty() ? rows.first(0) : rows) {
    corpus_.attempt_or_warn(row->place, [&] { split_groups(*row); });
  }
}

}  // namespace espalier
