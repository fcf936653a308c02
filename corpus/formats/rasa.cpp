#include "corpus/formats/rasa.h"

#include <fmt/format.h>
#include <set>

#include "corpus/formats/rasa_example.h"
#include "corpus/formats/yaml.h"
#include "io/json.h"
#include "io/quoting.h"
#include "io/strings.h"
#include "io/suggestions.h"
#include "io/unicode.h"
#include "ontology/pattern.h"
#include "text/utterance.h"

namespace espalier {
namespace {

using Placed = RasaReader::Placed;
using enum Problem::Severity;

/// The entries of one file's `nlu`.
class NluItems {
 public:
  NluItems(const std::string& text, const LineReader& lines, Corpus& corpus)
      : text_(text), lines_(lines), corpus_(corpus) {}

  std::string place_of(const YAML::Node& node, int lines_on = 0) const {
    return lines_.place(node.Mark().line + 1 + lines_on);
  }

  /// The key that says what `item` is, and the name under it.
  static std::pair<std::string, std::string> kind_and_name(const YAML::Node& item) {
    const std::vector<std::string> kinds = {"intent", "synonym", "lookup", "regex"};
    std::vector<std::pair<std::string, std::string>> found;
    std::string hint;
    int lists = 0;
    for (auto entry = item.begin(); item.IsMap() && entry != item.end(); ++entry) {
      const std::string key = entry->first.Scalar();
      if (std::ranges::count(kinds, key) > 0) {
        found.emplace_back(key, trim(entry->second.Scalar()));
      }
      lists += key == "examples" ? 1 : 0;
      hint = hint.empty() ? suggestion(key, kinds) : hint;
    }
    if (found.empty()) {
      refuse_record("expected an intent, a synonym, a lookup or a regex" + hint);
    }
    if (found.size() > 1 || lists != 1) {
      refuse_record(
          R"(an item of "nlu" must have one name and one "examples"; each begins with a dash)");
    }
    check_utf8(found.front().second);
    return found.front();
  }

  /// Either a block of lines that start with a dash, or a list with the key `text`.
  std::vector<Placed> examples_of(const YAML::Node& item) const {
    const YAML::Node written = item["examples"];
    std::vector<Placed> examples;
    if (written.IsScalar()) {
      add_block(written, examples);
    }
    for (auto each = written.begin(); written.IsSequence() && each != written.end(); ++each) {
      const YAML::Node entry = *each;
      if (const YAML::Node text = entry.IsMap() ? entry["text"] : entry; text && text.IsScalar()) {
        add(text.Scalar(), place_of(entry), examples);
      } else {
        corpus_.problems.push_back({error, place_of(entry), R"(expected an example under "text")"});
      }
    }
    if (examples.empty()) {
      corpus_.warn(place_of(item), "left out: this has no examples");
    }
    return examples;
  }

 private:
  void add_block(const YAML::Node& block, std::vector<Placed>& examples) const {
    const auto at = static_cast<std::size_t>(block.Mark().pos);
    const char style = at < text_.size() ? text_[at] : ' ';
    if (style == '>') {
      refuse_record("after >, YAML runs the examples together; write | instead");
    }
    for (int index = 0; const std::string_view line : split(block.Scalar(), '\n')) {
      const std::string place = place_of(block, style == '|' ? ++index : 0);
      if (const std::string_view text = trim(line); text.starts_with('-')) {
        add(text.substr(1), place, examples);
      } else if (!text.empty() && !text.starts_with('#')) {
        corpus_.problems.push_back({error, place, "an example must start with a dash"});
      }
    }
  }

  void add(std::string_view text, const std::string& place, std::vector<Placed>& examples) const {
    corpus_.attempt(place, error, [&] {
      check_utf8(text);  // YAML's escapes can spell any bytes.
      examples.push_back({std::string(trim(text)), place});
    });
  }

  const std::string& text_;
  const LineReader& lines_;
  Corpus& corpus_;
};

}  // namespace

void RasaReader::read(LineReader& lines) {
  const std::string text = lines.rest().text;
  const YAML::Node file = load_yaml(text, lines.name());
  settings_.read(file, lines);
  const NluItems items(text, lines, corpus_);
  const auto read_item = [&](const YAML::Node& item) {
    const auto [kind, name] = NluItems::kind_and_name(item);
    std::vector<Placed> examples = items.examples_of(item);
    for (const Placed& example : examples) {
      if (kind == "intent") {
        add_example(name, example);
      } else if (kind == "synonym") {
        corpus_.attempt(example.place, warning, [&] { synonyms_.add(example.text, name); });
      }
    }
    if (kind != "intent") {
      declarations_.push_back({kind, {name, items.place_of(item)}, std::move(examples)});
    }
  };
  for (auto section = file.begin(); file.IsMap() && section != file.end(); ++section) {
    if (const std::string key = section->first.Scalar(); key != "nlu") {
      if (const std::string hint = suggestion(key, {"nlu"}); !hint.empty()) {
        corpus_.warn(items.place_of(section->first), "left out: " + quote(key) + hint);
      }
      continue;
    }
    const YAML::Node list = section->second;
    if (!list.IsSequence() && !list.IsNull()) {
      throw Error(items.place_of(list) +
                  R"(: "nlu" must be a list, each item of which begins with a dash)");
    }
    for (const YAML::Node& item : list) {
      corpus_.attempt(items.place_of(item), error, [&] { read_item(item); });
    }
  }
}

void RasaReader::read_settings(LineReader& lines) try {
  settings_.read(load_yaml(lines.rest().text, lines.name()), lines);
} catch (const Error& error) {
  corpus_.warn(lines.name(), std::string("left out: ") + error.what());
}

void RasaReader::add_example(const std::string& intents, const Placed& example) {
  RasaExample read;
  const bool added = corpus_.add(example.place, [&] {
    read = RasaExample::read(example.text);
    Record record{read.text};
    for (const std::string_view name : split(intents, '+')) {
      record.frame.append(only_domain, {std::string(trim(name))});
    }
    if (record.frame.empty() || read.text.empty()) {
      refuse_record("the example or the name of its intent is empty");
    }
    record.flat = record.frame.intent_count() > 1;
    record.frame.domains.front().intents.front().slots = read.slots;
    return record;
  });
  if (!added) {
    return;
  }
  for (const std::string& message : read.warnings) {
    corpus_.warn(example.place, message);
  }
  for (auto entity = read.entities.begin(); const Slot& slot : read.slots) {
    const std::string words = slot.raw.value_or(slot.value);
    if (slot.raw) {
      corpus_.attempt(example.place, warning, [&] {
        corpus_.entities.by_name[*entity].glossary.add(words, slot.value);
        // Another entity's examples may give these words another value, and keep it.
        if (const ListEntry* known = synonyms_.find(slot.value);
            synonyms_.find(words) == nullptr &&
            (known == nullptr || fold(known->value) == fold(slot.value))) {
          synonyms_.add(words, slot.value);
        }
      });
    }
    corpus_.entities.of_slot[{"", slot.name}] = *entity;
    mentions_[*entity++].push_back({words, example.place});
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
    const std::string& text = example.text;
    const std::string& place = example.place;
    if (declaration.kind == "regex") {
      try {
        const Pattern compiles(text);
        if (text.find_first_of("\r\n") != std::string::npos) {
          throw OntologyError("a pattern must be on one line");
        }
        entity.patterns.push_back(text);
      } catch (const OntologyError& refusal) {
        corpus_.warn(place, std::string("left out: ") + refusal.what());
      }
      continue;
    }
    corpus_.attempt(place, warning, [&] { add_value(text, entity.glossary, shared); });
  }
}

void RasaReader::declare_entities(std::span<Record* const> rows) {
  std::map<std::string, Entity>& entities = corpus_.entities.by_name;
  std::vector<std::string> names;
  for (auto& [name, mentions] : mentions_) {
    std::erase_if(mentions,
                  [&](const Placed& words) { return synonyms_.find(words.text) == nullptr; });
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
  settings_.apply(rows, corpus_);
}

}  // namespace espalier
