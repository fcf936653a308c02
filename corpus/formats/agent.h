#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "corpus/corpus.h"
#include "io/json.h"

namespace espalier {

/// A stretch of an example, which fills a slot if it names one.
struct Phrase {
  /// Empty where a slot stands for any of its values.
  std::string text;
  std::string slot = {};
  /// If it is empty, the slot's entity has been declared, or is named as the slot is.
  std::string entity = {};
};

/// What Snips, Dialogflow, LUIS and Alexa have in common: intents whose slots each take an entity.
/// What one file declares holds for all. Each `place` is for messages.
class Agent {
 public:
  explicit Agent(Corpus& corpus) : corpus_(corpus) {}

  /// Throws InputError if `name` is empty.
  Entity& declare_entity(const std::string& name);

  /// Has each of `synonyms`, an array or null, mean `value`. One that cannot gets a warning.
  void add_entry(Entity& entity, const std::string& value, const Json& synonyms,
                 const std::string& place);

  /// Throws InputError if a name is empty, or the slot already takes another entity.
  void declare_slot(const std::string& intent, const std::string& slot, const std::string& entity,
                    const std::string& place);

  /// The row that `phrases` spell. An empty `intent` means out of scope. Throws InputError.
  Record row_of(const std::string& intent, const std::vector<Phrase>& phrases,
                const std::string& place);

  /// Adds an example in which some slots have no words, as a template. Throws InputError.
  void add_template(const std::string& intent, const std::vector<Phrase>& phrases,
                    const std::string& place);
  /// The same in the notation of templates. Its slots must be declared.
  void add_template(const std::string& intent, const std::string& text);

  /// Such an example becomes one row, with the next value of each entity, if they all have some.
  void fill_later(const std::string& intent, std::vector<Phrase> phrases, const std::string& place);

  /// Once all files are read. It may add rows.
  void finish();

  /// Once the rows have their values. It leaves the templates with the corpus's entities.
  void declare_templates();

 private:
  struct Unfilled {
    std::string intent;
    std::vector<Phrase> phrases;
    std::string place;
  };

  const std::string& entity_of(const std::string& intent, const Phrase& phrase,
                               const std::string& place);
  void fill(const Unfilled& example);

  Corpus& corpus_;
  std::set<std::string> declared_;
  /// Where each entity was first used.
  std::map<std::string, std::string> used_;
  std::vector<Unfilled> unfilled_;
  /// How many values each entity has given to `fill`.
  std::map<std::string, std::size_t> given_;
  std::map<std::string, std::vector<std::string>> templates_;
};

}  // namespace espalier
