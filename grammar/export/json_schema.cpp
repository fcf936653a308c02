#include <fmt/format.h>

#include "grammar/export/exported_values.h"
#include "grammar/export/exports.h"
#include "grammar/export/schemas.h"
#include "io/quoting.h"
#include "ontology/children.h"
#include "ontology/value_types.h"

namespace espalier {
namespace {

using schema::any_of;
using schema::closed_object;
using schema::Schema;

Schema array_of(Schema choices) {
  return choices.empty() ? Schema{{"type", "array"}, {"maxItems", 0}}
                         : Schema{{"type", "array"}, {"items", any_of(std::move(choices))}};
}

Schema reference(const std::string& name) {
  return {{"$ref", "#/$defs/" + name}};
}

/// A node of the tree. Its first property names it, and the second holds its children or value.
Schema node(const std::string& description, const Schema& properties) {
  Schema schema = description.empty() ? Schema() : Schema{{"description", description}};
  schema.update(
      closed_object(properties, {properties.begin().key(), std::next(properties.begin()).key()}));
  return schema;
}

/// With `minLength` instead, XGrammar would forbid every escape in the string.
Schema not_empty(Schema string) {
  string["not"] = {{"const", ""}};
  return string;
}

Schema schema_of(const Values& values) {
  if (values.any_text) {
    return not_empty({{"type", "string"}});
  }
  Schema choices = Schema::array();
  if (!values.listed.empty()) {
    choices.push_back({{"enum", values.listed}});
  }
  for (const PatternTree& tree : values.patterns) {
    choices.push_back(not_empty(schema::matching(tree)));
  }
  return any_of(std::move(choices));
}

/// Of a slot's `resolved`.
Schema schema_of(const TypeRule& rule) {
  Schema properties = {{"type", {{"const", name_of(read_as(rule.type))}}}};
  const Schema text = {{"type", "string"}};
  if (rule.type == ValueType::time || rule.type == ValueType::duration) {
    properties["relation"] = {{"enum", relation_names}};
  } else if (read_as(rule.type) == ValueType::number) {
    properties["unit"] = text;
  }
  if (rule.type == ValueType::time) {
    const Schema moment = schema::moment();
    const Schema range = {{"start", moment}, {"end", moment}, {"grain", {{"enum", grain_names}}}};
    properties.update(range);
    properties["others"] =
        array_of(Schema::array({closed_object(range, {"start", "end", "grain"})}));
    properties["now"] = text;
    properties["recurrence"] = text;
    return closed_object(properties, {"type", "start", "end", "grain"});
  }
  const char* key = rule.type == ValueType::duration ? "seconds" : "value";
  properties[key] = rule.type == ValueType::digits ? schema::digits() : schema::amount(rule);
  if (rule.type == ValueType::duration) {
    properties[key]["minimum"] = 0;
  }
  return closed_object(properties, {"type", key});
}

/// The definition of an intent that a slot of the domain with this `number` may hold.
std::string definition_for(const std::string& child, const DomainSpec& domain, std::size_t number) {
  return fmt::format("child{}_{}", number,
                     find_named(domain.intents, child) - domain.intents.data());
}

/// With a child if there are `children`, and else without.
Schema schema_of(const SlotSpec& slot, const ExportedValues& values, const Schema& children) {
  const Schema value =
      reference(fmt::format("value{}", children.empty() ? values.number_of(slot) : 0));
  Schema properties = {{"name", {{"const", slot.name}}},
                       {"value", value},
                       {"raw", reference("value0")},
                       {"start", reference("offset")},
                       {"end", reference("offset")}};
  Schema types = Schema::array();
  for (const TypeRule& type : slot.rule.types) {
    types.push_back(schema_of(type));
  }
  if (!types.empty()) {
    properties["resolved"] = any_of(std::move(types));
  }
  if (!slot.rule.lists.empty()) {
    properties["candidates"] = array_of(Schema::array({value}));
  }
  properties["match"] = reference("match");
  properties["confidence"] = {{"type", "number"}};
  if (children.empty()) {
    return node(slot.description, properties);
  }
  properties["child"] = any_of(children);
  Schema holder = node(slot.description, properties);
  holder["required"].push_back("child");
  return holder;
}

/// The ways to miscount `slot`, as schemas of an intent.
void add_miscounts(const SlotSpec& slot, Schema& faults) {
  const Schema named = {{"properties", {{"name", {{"const", slot.name}}}}}};
  if (!slot.repeated) {
    faults.push_back({{"properties", {{"slots", {{"contains", named}, {"minContains", 2}}}}}});
  }
  if (slot.required) {
    const Schema given = {{"properties", {{"slots", {{"contains", named}}}}}};
    const Schema missing = {{"required", Schema::array({"missing"})},
                            {"properties", {{"missing", {{"contains", {{"const", slot.name}}}}}}}};
    faults.push_back({{"not", {{"oneOf", Schema::array({given, missing})}}}});
  }
}

Schema schema_of(const IntentSpec& intent, const DomainSpec& domain, std::size_t number,
                 const ExportedValues& values) {
  Schema slots = Schema::array();
  Schema required = Schema::array();
  Schema faults = Schema::array();
  for (const SlotSpec* slot : values.fillable_slots(intent)) {
    if (values.takes_words(*slot)) {
      slots.push_back(schema_of(*slot, values, Schema::array()));
    }
    Schema children = Schema::array();
    for (const std::string& child : slot->rule.children) {
      children.push_back(reference(definition_for(child, domain, number)));
    }
    if (!children.empty()) {
      slots.push_back(schema_of(*slot, values, children));
    }
    if (slot->required) {
      required.push_back({{"const", slot->name}});
    }
    add_miscounts(*slot, faults);
  }
  Schema schema = node(intent.description, {{"intent", {{"const", intent.name}}},
                                            {"slots", array_of(std::move(slots))},
                                            {"missing", array_of(std::move(required))},
                                            {"confidence", {{"type", "number"}}}});
  // Decoders cannot count. Under this one keyword, they pass over all that needs it.
  if (!faults.empty()) {
    schema["not"] = any_of(std::move(faults));
  }
  return schema;
}

/// Adds its children to `definitions`.
Schema schema_of(const DomainSpec& domain, std::size_t number, const ExportedValues& values,
                 Schema& definitions) {
  Schema intents = Schema::array();
  std::vector<const IntentSpec*> requests;
  for (const IntentSpec& intent : domain.intents) {
    if (!intent.group) {
      requests.push_back(&intent);
      intents.push_back(schema_of(intent, domain, number, values));
    }
  }
  for (const std::string& child : descendants_of(requests, domain)) {
    definitions[definition_for(child, domain, number)] =
        schema_of(*find_named(domain.intents, child), domain, number, values);
  }
  Schema list = array_of(std::move(intents));
  list["minItems"] = 1;
  return node(domain.description, {{"domain", {{"const", domain.name}}}, {"intents", list}});
}

}  // namespace

Export to_json_schema(const Ontology& ontology) {
  const ExportedValues values(ontology);
  Schema definitions = {
      {"offset", {{"type", "integer"}, {"minimum", 0}}},
      {"match", {{"enum", {"list", "pattern", "type", "span", "similar", "child"}}}}};
  definitions["words"] = closed_object({{"text", {{"type", "string"}}},
                                        {"start", reference("offset")},
                                        {"end", reference("offset")}},
                                       {"text", "start", "end"});
  for (std::size_t number = 0; const Values& each : values.all()) {
    definitions[fmt::format("value{}", number++)] = schema_of(each);
  }
  Schema domains = Schema::array();
  for (const DomainSpec& domain : ontology.domains) {
    domains.push_back(schema_of(domain, domains.size(), values, definitions));
  }
  const Schema reading = {{"semantics", array_of(std::move(domains))},
                          {"confidence", {{"type", "number"}}},
                          {"truncated", {{"type", "boolean"}}},
                          {"unexplained", array_of(Schema::array({reference("words")}))}};
  Schema other_reading = reading;
  other_reading["semantics"] = {{"$ref", "#/properties/semantics"}};
  definitions["reading"] = closed_object(other_reading, {"semantics"});
  // Decoders hold keys to the schema's order, so everywhere that is the order of our own records.
  Schema properties = {{"input", {{"type", "string"}}}};
  properties.update(reading);
  properties["rejected"] = reference("reading");
  properties["alternatives"] = array_of(Schema::array({reference("reading")}));
  const Schema record = {{"$schema", "https://json-schema.org/draft/2020-12/schema"},
                         // Has llguidance pass over a keyword that it cannot enforce.
                         {"x-guidance", {{"lenient", true}}},
                         {"type", "object"},
                         {"properties", properties},
                         {"required", Schema::array({"semantics"})},
                         {"$defs", definitions}};
  return {printable(record.dump()) + '\n', values.lost_patterns()};
}

}  // namespace espalier
