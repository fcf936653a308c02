#pragma once

#include <array>
#include <map>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "augment/expand.h"
#include "augment/name_generator.h"
#include "augment/phrases.h"
#include "espalier/ontology.h"
#include "records/record.h"
#include "values/speller.h"

namespace espalier {

/// Draws labelled rows from an ontology's templates.
class TemplateSampler {
 public:
  /// A slot that has no list or type of its own takes its words from `rows`, or else has them made
  /// up, as NameGenerator does with the last three arguments. Throws OntologyError for a template
  /// that is not well formed.
  TemplateSampler(Ontology ontology, Phrases phrases, const std::vector<Record>& rows,
                  const std::vector<std::string>& dictionary = {}, double real_words = 0,
                  double tricky = 0);

  const NameGenerator& names() const { return names_; }

  /// The number of templates.
  std::size_t size() const { return sources_.size(); }

  /// Draws no more from the templates whose rows have one of these places.
  void drop(const std::set<std::string>& places);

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

  /// Whose template is being expanded. One that is out of scope has no domain and no intent.
  struct Speaker {
    const DomainSpec* domain = nullptr;
    const IntentSpec* intent = nullptr;
    /// The whole row is to be the words of another row's slot.
    bool is_quoted = false;
    /// 1 for a request.
    int depth = 1;
  };

  /// Writes the words of `sentence`, and returns its slots.
  std::vector<Slot> say(const Template& sentence, const Speaker& speaker, Expansion& expansion,
                        std::mt19937_64& random) const;
  /// Writes the words of the child that `part` names, or else of one that `slot` may hold, unless
  /// that has none with templates, or its other rules are to have their turn.
  Child say_child(const Template& part, const SlotSpec* slot, const Speaker& parent,
                  Expansion& expansion, std::mt19937_64& random) const;
  /// The same from a labelled row, as often as those give `slot` a child.
  Child say_labelled_child(const SlotSpec& slot, const Speaker& parent, TextBuilder& out,
                           std::mt19937_64& random) const;
  /// If `nested`, it is to be the value of another row's slot.
  Record draw(const Source& source, bool nested, std::mt19937_64& random) const;
  /// With draws of its own, so that the rows after it stay the same.
  void draw_again_if_overfilled(const Source& source, std::uint64_t seed, Record& row) const;
  /// Writes one to five different values to `out`. Each call of `say_value` adds one to `slots`.
  void say_list(const std::function<void()>& say_value, bool is_closed, std::vector<Slot>& slots,
                TextBuilder& out, std::mt19937_64& random) const;
  /// Only a list can show that "Keller" is a value within "Kellerlicht". Where it is one that
  /// requests fill, `row` gets its own.
  void list_parts_of_words(const std::vector<Slot>& slots, const IntentSpec& spec,
                           Record& row) const;
  /// Writes words for a slot whose template names none. `spec` is null if only a list has that
  /// name.
  void say_slot(const std::string& name, const SlotSpec* spec, bool nested, Expansion& expansion,
                std::mt19937_64& random) const;
  std::string entry_of(const std::string& list, std::mt19937_64& random) const;
  std::string some_digits(std::mt19937_64& random) const;
  std::string value_of(const TypeRule& type, std::mt19937_64& random) const;

  Ontology ontology_;
  Phrases phrases_;
  std::shared_ptr<const Speller> speller_;
  NameGenerator names_;
  /// How often a value that may be any words is itself a request, as in "in five minutes, …".
  double nesting_;
  /// Of all slots and lists. A template that is out of scope may use any of them.
  std::vector<std::string> slot_names_;
  TemplateRules rules_;
  std::vector<Source> sources_;
  /// By domain and intent, the choice among the templates of each that a slot may hold.
  std::map<std::pair<std::string, std::string>, Template> of_children_;
  /// By the slot's name, what the labelled rows say for it.
  std::map<std::string, std::vector<std::string>> said_;
  /// By domain, intent and name, the labelled slots that may hold a child.
  std::map<std::array<std::string, 3>, std::vector<Slot>> holders_;
};

}  // namespace espalier
