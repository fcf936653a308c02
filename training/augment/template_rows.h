#pragma once

#include <map>
#include <random>
#include <string>
#include <vector>

#include "espalier/ontology.h"
#include "records/record.h"
#include "training/augment/expand.h"
#include "training/augment/phrases.h"
#include "values/speller.h"

namespace espalier {

/// Draws labelled rows from an ontology's templates.
class TemplateSampler {
 public:
  /// A slot that has no list or type of its own takes its words from `rows`. Throws OntologyError
  /// for a template that is not well formed.
  TemplateSampler(Ontology ontology, Phrases phrases, const std::vector<Record>& rows);

  /// The number of templates.
  std::size_t size() const { return sources_.size(); }

  /// So many rows from each template, which are not yet located. The place of each is its template.
  /// Throws Error if a slot has nothing to draw words from.
  std::vector<Record> sample(int rows_each, std::mt19937_64& random) const;

 private:
  /// A template, and its intent's place in the ontology. One that is out of scope has none.
  struct Source {
    Template sentence;
    std::string text;
    std::optional<std::pair<std::size_t, std::size_t>> intent;
  };

  Record draw(const Source& source, std::mt19937_64& random) const;
  /// Writes words for a slot whose template names none. `spec` is null if only a list has that
  /// name.
  void say_slot(const std::string& name, const SlotSpec* spec, Expansion& expansion,
                std::mt19937_64& random) const;
  std::string entry_of(const std::string& list, std::mt19937_64& random) const;
  std::string value_of(const TypeRule& type, std::mt19937_64& random) const;

  Ontology ontology_;
  Phrases phrases_;
  std::shared_ptr<const Speller> speller_;
  TemplateRules rules_;
  std::vector<Source> sources_;
  /// By the slot's name, what the labelled rows say for it.
  std::map<std::string, std::vector<std::string>> said_;
};

}  // namespace espalier
