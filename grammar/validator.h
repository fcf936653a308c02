#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "espalier/frame.h"
#include "espalier/ontology.h"
#include "ontology/pattern.h"
#include "text/utterance.h"
#include "text/vocabulary.h"

namespace espalier {

/// One way in which a frame is invalid.
struct Violation {
  /// A stable name for the cause, such as `unknown_slot`.
  std::string code;
  std::string message;
  /// Where in the record, such as `semantics[0].intents[1].slots[2]`. Empty for the whole of it.
  std::string path = {};
  /// The name or value that was probably meant.
  std::optional<std::string> meant = std::nullopt;
};

/// Throws InputError if `frame` is past the limit on intents or on values.
void check_size(const Frame& frame);

/// Checks frames against an ontology. It shares no code with the automaton, so that each is a
/// check on the other.
class Validator {
 public:
  /// Throws OntologyError if a grammar could not enforce `ontology`.
  explicit Validator(Ontology ontology);

  /// All that is wrong with `frame`. Without `input`, any value may have been said. What stands
  /// under an unknown name is checked as if that were the name probably meant.
  /// Throws InputError if a text is not UTF-8.
  std::vector<Violation> check(const Frame& frame, std::optional<std::string_view> input) const;

 private:
  class Findings;

  void check_domain(const Domain& domain, const Utterance* input, Findings& found) const;
  const IntentSpec* find_intent(const std::string& name, const DomainSpec* domain,
                                Findings& found) const;
  void check_slots(const Intent& intent, const IntentSpec* spec, const Utterance* input,
                   Findings& found) const;
  std::optional<Violation> check_value(const Slot& slot, const ValueRule& rule,
                                       const Utterance* input, bool located) const;
  const std::string* listed_as(const ValueRule& rule, std::string_view folded) const;

  Ontology ontology_;
  /// For each list, the canonical value of each folded way of saying one.
  TextMap<TextMap<std::string>> lists_;
  std::map<std::string, Pattern> patterns_;
};

}  // namespace espalier
