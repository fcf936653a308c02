#include <fmt/format.h>

#include "grammar/export/exported_values.h"
#include "grammar/export/exports.h"
#include "grammar/export/schemas.h"
#include "grammar/export/tool_names.h"
#include "io/quoting.h"
#include "io/strings.h"
#include "ontology/children.h"

namespace espalier {
namespace {

using schema::Schema;

/// In the order of ValueType.
constexpr std::array how_to_write = {
    "a number",
    "an ordinal, as a number",
    "a percentage",
    "a duration in seconds, negative for before or earlier",
    "a time in ISO 8601, but the words for a range, a limit or a time that recurs",
    "a whole number",
    "digits, as a string"};

/// The schemas of one value, of which there may be none.
Schema choices_for(const SlotSpec& slot, const Values& words) {
  Schema choices = Schema::array();
  bool any_text = words.any_text;
  for (const TypeRule& type : slot.rule.types) {
    if (type.type == ValueType::time) {
      any_text = true;
    } else if (type.type != ValueType::digits) {
      choices.push_back(schema::amount(type));
    } else if (!words.any_text) {
      choices.push_back(schema::digits());
    }
  }
  if (any_text) {
    choices.push_back({{"type", "string"}});
    return choices;
  }
  if (!words.listed.empty()) {
    choices.push_back({{"type", "string"}, {"enum", words.listed}});
  }
  std::ranges::transform(words.patterns, std::back_inserter(choices), schema::matching);
  return choices;
}

std::string headed(const std::string& name, const std::string& description) {
  return description.empty() ? name : name + ": " + description;
}

std::string describe_argument(const SlotSpec& slot) {
  std::vector<std::string> forms;
  std::ranges::transform(slot.rule.types, std::back_inserter(forms), [](const TypeRule& type) {
    return how_to_write[static_cast<int>(type.type)];
  });
  if (slot.rule.span) {
    forms.emplace_back(forms.empty() ? "the words as they were said" : "else the words");
  }
  return headed(slot.name, slot.description) +
         (forms.empty() ? "" : " (" + join(forms, ", or ") + ')');
}

/// By its arguments alone if `slot` has no other child, and else as a call.
Schema choice_for(const std::string& child, const SlotSpec& slot, const DomainSpec& domain) {
  const std::string name = function_name(domain.name, child);
  Schema arguments = {{"$ref", "#/$defs/" + name}};
  if (slot.rule.children.size() == 1) {
    return arguments;
  }
  return schema::closed_object(
      {{"name", {{"type", "string"}, {"enum", Schema::array({name})}}}, {"arguments", arguments}},
      {"name", "arguments"});
}

Schema argument_for(const SlotSpec& slot, const DomainSpec& domain, const Values& words) {
  Schema choices = choices_for(slot, words);
  for (const std::string& child : slot.rule.children) {
    choices.push_back(choice_for(child, slot, domain));
  }
  if (slot.repeated && !choices.empty()) {
    choices = Schema::array({{{"type", "array"}, {"items", schema::any_of(choices)}}});
  }
  choices.push_back({{"type", "null"}});
  Schema argument = {{"description", describe_argument(slot)}};
  argument.update(schema::any_of(choices));
  return argument;
}

Schema arguments_of(const IntentSpec& intent, const DomainSpec& domain,
                    const ExportedValues& values) {
  Schema properties = Schema::object();
  std::vector<std::string> names;
  for (const SlotSpec& slot : intent.slots) {
    properties[names.emplace_back(argument_name(slot.name))] =
        argument_for(slot, domain, values.of(slot));
  }
  return schema::closed_object(properties, names);
}

/// With a definition for each of its descendants.
Schema parameters_of(const IntentSpec& intent, const DomainSpec& domain,
                     const ExportedValues& values) {
  Schema parameters = arguments_of(intent, domain, values);
  for (const std::string& name : descendants_of({&intent}, domain)) {
    const IntentSpec& child = *find_named(domain.intents, name);
    Schema definition = {{"description", headed(child.name, child.description)}};
    definition.update(arguments_of(child, domain, values));
    parameters["$defs"][function_name(domain.name, name)] = std::move(definition);
  }
  return parameters;
}

}  // namespace

Export to_tools(const Ontology& ontology) {
  const ExportedValues values(ontology, ExportedValues::Types::left_out);
  Schema tools = Schema::array();
  for (const DomainSpec& domain : ontology.domains) {
    for (const IntentSpec& intent : domain.intents) {
      if (intent.group) {
        continue;
      }
      const Schema function = {
          {"name", function_name(domain.name, intent.name)},
          {"description", fmt::format("{} (in {})", headed(intent.name, intent.description),
                                      headed(domain.name, domain.description))},
          {"strict", true},
          {"parameters", parameters_of(intent, domain, values)}};
      tools.push_back({{"type", "function"}, {"function", function}});
    }
  }
  return {printable(tools.dump()) + '\n', values.lost_patterns()};
}

}  // namespace espalier
