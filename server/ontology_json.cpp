#include "io/json.h"
#include "ontology/value_types.h"
#include "server/service.h"

namespace espalier {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_ONLY_SERIALIZE(ListEntry, value, synonyms)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_ONLY_SERIALIZE(ValueList, name, entries)

/// An open end of a range is left out.
void to_json(Json& json, const TypeRule& rule) {
  json["type"] = name_of(rule.type);
  if (rule.least != -TypeRule::unbounded) {
    json["least"] = rule.least;
  }
  if (rule.most != TypeRule::unbounded) {
    json["most"] = rule.most;
  }
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_ONLY_SERIALIZE(ValueRule, span, lists, patterns, types, children)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_ONLY_SERIALIZE(SlotSpec, name, description, rule, required,
                                                  repeated, condition)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_ONLY_SERIALIZE(IntentSpec, name, description, slots, group)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_ONLY_SERIALIZE(DomainSpec, name, description, intents)

server::HttpResponse server::Service::ontology() const {
  const Ontology& all = validator_.ontology();
  const Json json = {{"lists", all.lists}, {"domains", all.domains}, {"language", all.language}};
  return {200, print_json(json) + '\n'};
}

}  // namespace espalier
