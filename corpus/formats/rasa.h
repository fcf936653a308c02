#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "corpus/corpus.h"
#include "corpus/formats/rasa_example.h"
#include "corpus/formats/rasa_settings.h"

namespace espalier {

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
