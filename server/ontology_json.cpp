#include "server/ontology_json.h"

namespace espalier {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_ONLY_SERIALIZE(ListEntry, value, synonyms)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_ONLY_SERIALIZE(ValueList, name, entries)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_ONLY_SERIALIZE(ValueRule, span, lists, patterns)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_ONLY_SERIALIZE(SlotSpec, name, description, rule, required,
                                                  repeated)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_ONLY_SERIALIZE(IntentSpec, name, description, slots)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_ONLY_SERIALIZE(DomainSpec, name, description, intents)

Json server::write_ontology(const Ontology& ontology) {
  return {{"lists", ontology.lists}, {"domains", ontology.domains}};
}

}  // namespace espalier
