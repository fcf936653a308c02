#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "corpus/corpus.h"
#include "io/json.h"

namespace espalier {

/// `text`, such that a template says it as it stands.
std::string as_template_text(std::string text);

/// Translates hassil's sentences into an ontology's templates. The notation is the same, but in
/// hassil a list carries its own type and words, and a block of sentences can fix a slot's value.
class HassilTemplates {
 public:
  /// For a slot's name and some folded words, the values that its lists give those words.
  using Meanings = std::map<std::pair<std::string, std::string>, std::set<std::string>>;

  /// `shared` has the `lists`, `expansion_rules` and `skip_words` that all blocks see, and must
  /// outlive it. Words that have several `meanings` imply their value, so that the model chooses.
  HassilTemplates(const Json& shared, std::string language, Meanings meanings);

  /// Adds the sentences of one entry of an intent's `data`. Any fault goes to `corpus`.
  void add(const std::string& intent, const Json& block, const std::string& place, Corpus& corpus);

  const Ontology& ontology() const { return ontology_; }
  const Meanings& meanings() const { return meanings_; }
  std::vector<std::string> undeclared_lists() const;

 private:
  /// A template in Espalier's notation, and what each slot that it fills must take.
  struct Translation {
    std::string text;
    std::map<std::string, ValueRule> slots = {};

    void append(const Translation& more);
  };

  // These throw InputError.
  Translation sentence(const std::string& text);
  Translation translate(std::string_view text, int depth);
  Translation rule(const std::string& name, int depth);
  Translation reference(std::string_view braced);
  Translation range(const Json& range, const std::string& slot);
  Translation values(const std::string& name, const Json& values, const std::string& slot);
  Translation implied(const std::string& slot, const std::string& value);
  /// Has `form` mean `value` in `list`, and gives the template that says it for `slot`.
  std::string add_entry(const std::string& form, const std::string& value, const std::string& slot,
                        ValueList& list);

  /// What the block declares under `kind` and `name`, or else what the files do, or else null.
  const Json* declaration(const char* kind, const std::string& name) const;
  /// Adds a rule unless it is there, and gives the text that refers to it.
  std::string adopt_rule(std::string name, std::vector<std::string> templates);

  const Json& shared_;
  const Json* block_ = nullptr;
  Meanings meanings_;
  /// Rules and lists that are already translated, by the text that refers to them.
  std::map<std::string, Translation> done_;
  Ontology ontology_;
};

}  // namespace espalier
