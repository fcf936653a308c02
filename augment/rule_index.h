#pragma once

#include <map>
#include <string>
#include <tuple>

#include "espalier/frame.h"
#include "espalier/ontology.h"

namespace espalier {

/// The rule of each slot of an ontology, by its names.
class RuleIndex {
 public:
  explicit RuleIndex(const Ontology& ontology) {
    for (const DomainSpec& domain : ontology.domains) {
      for (const IntentSpec& intent : domain.intents) {
        for (const SlotSpec& slot : intent.slots) {
          rules_.try_emplace({domain.name, intent.name, slot.name}, slot.rule);
        }
      }
    }
  }

  /// The slot must be the ontology's.
  const ValueRule& of(const Domain& domain, const Intent& intent, const Slot& slot) const {
    return rules_.find(std::tie(domain.name, intent.name, slot.name))->second;
  }

 private:
  std::map<std::tuple<std::string, std::string, std::string>, ValueRule, std::less<>> rules_;
};

}  // namespace espalier
