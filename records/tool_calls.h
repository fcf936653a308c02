#pragma once

#include <optional>
#include <string>
#include <vector>

#include "espalier/frame.h"
#include "espalier/ontology.h"
#include "io/json.h"

// Frames as a language model's tool calls. docs/tool-calls.md has the format.
namespace espalier {

struct ToolCall {
  std::string name;
  /// An object.
  Json arguments;
};

/// Whether `row` is a whole message of a model's, to which the utterance may be added as `input`.
bool is_message(const Json& row);

/// Whether `row` is meant as tool calls rather than as a record.
bool holds_tool_calls(const Json& row);

/// The calls in `row`, which holds tool calls, each still as JSON. Throws InputError if they are
/// past the limit on intents, or stand within a message's text.
std::vector<const Json*> tool_calls_in(const Json& row);

/// Throws InputError.
ToolCall read_tool_call(const Json& json);

struct CalledIntent {
  const DomainSpec& domain;
  const IntentSpec& intent;
};

std::optional<CalledIntent> find_function(const Ontology& ontology, const std::string& function);
const SlotSpec* find_argument(const IntentSpec& intent, const std::string& argument);

/// A child, as an argument has it: by its arguments alone if `rule` has no other child, and else as
/// a call. `value` is an object, and `rule` has children. Throws InputError.
ToolCall read_child_call(const Json& value, const ValueRule& rule, const std::string& domain);

/// The first of `types` that `value` is an argument of, or null.
const TypeRule* type_of_argument(const Json& value, const std::vector<TypeRule>& types);

/// Whether `value` is words that one of `types` reads as a time which its start would misstate.
bool are_words_for_a_time(const Json& value, const std::vector<TypeRule>& types,
                          const std::string& language);

/// An array, with a call for each intent of `frame`, which is within `ontology`.
Json write_tool_calls(const Frame& frame, const Ontology& ontology);

}  // namespace espalier
