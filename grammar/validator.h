#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "espalier/parser.h"
#include "grammar/enforceable.h"
#include "grammar/value_checker.h"
#include "ontology/narrow.h"

namespace espalier {

/// Throws InputError if `frame` is past the limit on intents, on values or on depth.
void check_size(const Frame& frame);

/// What is said of a tree that is past the limit on depth.
std::string too_deep();

/// Checks frames against an ontology. It shares no code with the automaton, so that each is a
/// check on the other.
class Validator {
 public:
  /// If `ontology` is a part of a `model`'s, requests may name that one's lists and slots too.
  /// Throws OntologyError if a grammar could not enforce `ontology`.
  explicit Validator(Ontology ontology, EmptyLists empty_lists = EmptyLists::refused,
                     const Ontology& model = {});

  /// One for the frames of a request, under its `only`, `lists` and `now`. Its cost does not depend
  /// on the ontology's size. Throws as Parser's `with` does.
  Validator with(const RequestOptions& request, ListEffect effect = ListEffect::replaces) const;

  /// As it was given, whatever the request. `values().rule_of` has a slot's rule.
  const Ontology& ontology() const { return *ontology_; }
  const ValueChecker& values() const { return values_; }

  /// The fault of an intent that the request's `only` rules out.
  std::optional<Violation> check_allowed(const std::string& domain,
                                         const std::string& intent) const;

  /// All that is wrong with `frame`. Without `input`, any value may have been said. What stands
  /// under an unknown name is checked as if that were the name probably meant.
  /// Throws InputError if a text is not UTF-8.
  std::vector<Violation> check(const Frame& frame, std::optional<std::string_view> input) const;

 private:
  class Findings;

  /// Where an intent stands. Each is null if there is none, or it is unknown.
  struct Place {
    const DomainSpec* domain;
    const IntentSpec* spec;
    const Utterance* input;
    const Slot* holder = nullptr;
  };

  void check_domain(const Domain& domain, const Utterance* input, Findings& found) const;
  const IntentSpec* find_intent(const std::string& name, const DomainSpec* domain,
                                Findings& found) const;
  void check_slots(const Intent& intent, const Place& place, Findings& found) const;
  /// Of `slot`, which is at `place` and has the `rule`. That is null if unknown.
  void check_child(const Slot& slot, const ValueRule* rule, const Place& place,
                   Findings& found) const;

  std::shared_ptr<const Ontology> ontology_;
  std::shared_ptr<const OptionNames> names_;
  ValueChecker values_;
  std::vector<std::string> only_;
};

}  // namespace espalier
