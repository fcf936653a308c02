#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "corpus/corpus.h"
#include "corpus/formats/rasa_settings.h"
#include "io/json.h"

namespace espalier {

/// One of Rasa's examples, less its markup.
struct RasaExample {
  std::string text;
  /// In spoken order. One with a role is named ENTITY.ROLE, and one given a value has `raw`.
  std::vector<Slot> slots;
  struct Label {
    std::string entity;
    /// Empty if it has none.
    std::string group;
  };
  /// Of each slot.
  std::vector<Label> labels;
  std::vector<std::string> warnings;

  /// Reads `[words](entity)`, `[words](entity:value)`, `[words]{…}` and `[words][{…}, {…}]`.
  /// Throws InputError.
  static RasaExample read(std::string_view marked);

  /// Gives `words` the `entity`, and any `role`, `group` and `value`, that `attributes` has.
  /// Throws InputError.
  void add_slot(const Json& attributes, const std::string& words, Offsets offsets);
};

/// Gathers what Rasa's files hold, in any of its formats. What one declares holds for all.
class RasaReader {
 public:
  /// Some text of a file, and "file:line".
  struct Placed {
    std::string text;
    std::string place;
  };

  explicit RasaReader(Corpus& corpus) : corpus_(corpus) {}

  /// Adds an `intent`, a `synonym`, a `lookup` or a `regex`. An intent's examples have markup.
  /// Until `finish`, each of its rows has one intent, and its values as they were said.
  void add_item(const std::string& kind, const Placed& name, std::vector<Placed> examples);

  /// Adds the row that `read` gives, which may throw InputError.
  void add_example(const std::string& intent, const std::string& place,
                   const std::function<RasaExample()>& read);

  RasaSettings& settings() { return settings_; }

  /// Gives the corpus's entities the synonyms, lookup tables, patterns and types that bear on them,
  /// and gives `rows`, which are those of its own that are kept, all their intents.
  void finish(std::span<Record* const> rows);

 private:
  struct Declaration {
    std::string kind;
    Placed name;
    std::vector<Placed> examples;
  };

  void declare_entities();
  void split_intents(std::span<Record* const> rows);
  void split_groups(Record& row);
  void add_value(const std::string& words, Glossary& glossary,
                 std::set<const ListEntry*>& shared) const;
  void add_to(Entity& entity, const Declaration& declaration);

  Corpus& corpus_;
  RasaSettings settings_;
  /// Those of `synonym` items, which hold for every entity.
  Glossary synonyms_;
  /// For each entity, the words that examples give it.
  std::map<std::string, std::vector<Placed>> mentions_;
  std::vector<Declaration> declarations_;
  /// By a row's text, a slot's name and its start.
  std::map<std::tuple<std::string, std::string, int>, std::string> groups_;
};

}  // namespace espalier
