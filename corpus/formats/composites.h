#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "corpus/formats/agent.h"

namespace espalier {

/// Dialogflow's entities that are made of others. Its examples label only the whole of one, so the
/// parts are found by matching the entity's entries.
class Composites {
 public:
  /// Each of the `phrases` of an entry is either words, or a slot and its entity.
  void add_entry(const std::string& entity, std::vector<Phrase> phrases, const std::string& place);

  /// Gives each slot of `rows` whose entity is composite a group of that name. Words that no entry
  /// matches stay whole, with a warning.
  void take_apart(std::span<Record> rows, Agent& agent, Corpus& corpus) const;

 private:
  struct Entry {
    std::vector<Phrase> phrases;
    std::string place;
  };

  class Matcher;

  std::map<std::string, std::vector<Entry>> entries_;
};

}  // namespace espalier
