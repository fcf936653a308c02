#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "corpus/corpus.h"
#include "corpus/formats/rasa_settings.h"
#include "io/lines.h"

namespace espalier {

/// Reads Rasa's YAML. What one file declares holds for the examples of all.
class RasaReader {
 public:
  /// Some text of a file, and "file:line".
  struct Placed {
    std::string text;
    std::string place;
  };

  explicit RasaReader(Corpus& corpus) : corpus_(corpus) {}

  /// Its rows have all their slots under their first
  /// intent, and their values as they were said. Throws Error if it is not YAML.
  void read(LineReader& lines);

  /// Of a file that has no rows. One that is not YAML gets a warning.
  void read_settings(LineReader& lines);

  /// Gives the corpus's entities the synonyms, lookup tables, patterns and types that bear on them.
  /// `rows` are those that it has read and that are kept.
  void declare_entities(std::span<Record* const> rows);

 private:
  struct Declaration {
    std::string kind;
    Placed name;
    std::vector<Placed> examples;
  };

  void add_example(const std::string& intents, const Placed& example);
  void add_value(const std::string& words, Glossary& glossary,
                 std::set<const ListEntry*>& shared) const;
  void add_to(Entity& entity, const Declaration& declaration);

  Corpus& corpus_;
  RasaSettings settings_;
  /// In Rasa, a synonym holds for every entity.
  Glossary synonyms_;
  /// For each entity, the words that examples give it.
  std::map<std::string, std::vector<Placed>> mentions_;
  std::vector<Declaration> declarations_;
};

}  // namespace espalier
