#pragma once

#include <optional>
#include <string>
#include <vector>

#include "espalier/frame.h"
#include "espalier/ontology.h"
#include "io/json.h"
#include "text/vocabulary.h"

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

/// The first of `types` that `value` is an argument of, or null.
const TypeRule* type_of_argument(const Json& value, const std::vector<TypeRule>& types);

/// Writes the frames of one ontology, which must outlive it. Threads may share it.
class ToolCallWriter {
 public:
  explicit ToolCallWriter(const Ontology& ontology);

  /// An array, with a call for each intent. `own_lists` are those of the frame's request.
  Json write(const Frame& frame, const std::vector<ValueList>& own_lists = {}) const;

 private:
  bool is_listed(const Slot& slot, const SlotSpec& spec,
                 const std::vector<ValueList>& own_lists) const;

  const Ontology& ontology_;
  /// By the name of a list, and then by value.
  TextMap<TextMap<bool>> listed_;
};

}  // namespace espalier
