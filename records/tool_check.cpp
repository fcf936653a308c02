#include "records/record_check.h"

#include <fmt/format.h>

#include "grammar/export/tool_names.h"
#include "io/limits.h"
#include "io/quoting.h"
#include "io/strings.h"
#include "ontology/value_types.h"
#include "records/tool_calls.h"

namespace espalier {
namespace {

std::vector<std::string> function_names(const Ontology& ontology) {
  std::vector<std::string> names;
  for (const DomainSpec& domain : ontology.domains) {
    for (const IntentSpec& intent : domain.intents) {
      if (!intent.group) {
        names.push_back(function_name(domain.name, intent.name));
      }
    }
  }
  return names;
}

std::vector<std::string> argument_names(const IntentSpec& intent) {
  std::vector<std::string> names = names_of(intent.slots);
  std::ranges::transform(names, names.begin(), argument_name);
  return names;
}

class CallChecker {
 public:
  CallChecker(const Validator& validator, const Utterance* input)
      : validator_(validator), input_(input) {}

  /// What stands under an unknown name is checked as if that were the name probably meant.
  void check_call(const Json& json, const std::string& path) try {
    const ToolCall call = read_tool_call(json);
    const Ontology& ontology = validator_.ontology();
    std::string name = call.name;
    if (!find_function(ontology, name)) {
      add(perhaps_a_slip("unknown_intent", "there is no function " + quote(name), name,
                         function_names(ontology)),
          path + ".name");
      name = found.back().meant.value_or("");
    }
    if (const std::optional<CalledIntent> called = find_function(ontology, name)) {
      if (called->intent.group) {
        add({"group_as_request",
             fmt::format("{} is a group, which only an argument can hold", quote(name))},
            path + ".name");
      } else if (auto ruled_out =
                     validator_.check_allowed(called->domain.name, called->intent.name)) {
        add(*std::move(ruled_out), path + ".name");
      }
      check_arguments(call.arguments, {called->domain, called->intent}, path + ".arguments");
    }
  } catch (const InputError& error) {
    add({error.code(), error.what()}, path);
  }

  std::vector<Violation> found;

 private:
  /// Whose arguments are being checked.
  struct Owner {
    const DomainSpec& domain;
    const IntentSpec& intent;
    int depth = 1;
  };

  void add(Violation fault, const std::string& path) {
    fault.path = path;
    found.push_back(std::move(fault));
  }

  void check_arguments(const Json& arguments, const Owner& owner, const std::string& path) {
    for (const auto& [argument, value] : arguments.items()) {
      check_argument(argument, value, owner, path + '.' + printable(argument));
    }
  }

  void check_child(const Json& value, const SlotSpec& slot, const ValueRule& rule,
                   const Owner& parent, const std::string& path) {
    if (parent.depth == Limits::tree_depth) {
      throw InputError("too_deep", too_deep());
    }
    const ToolCall call = read_child_call(value, rule, parent.domain.name);
    std::vector<std::string> names;
    for (const std::string& child : rule.children) {
      if (names.emplace_back(function_name(parent.domain.name, child)) == call.name) {
        check_arguments(
            call.arguments,
            {parent.domain, *find_named(parent.domain.intents, child), parent.depth + 1},
            rule.children.size() == 1 ? path : path + ".arguments");
        return;
      }
    }
    add(perhaps_a_slip("child_not_allowed",
                       fmt::format("slot {} cannot hold {}", quote(slot.name), quote(call.name)),
                       call.name, names),
        path + ".name");
  }

  void check_argument(const std::string& name, const Json& value, const Owner& owner,
                      const std::string& path) {
    const IntentSpec& intent = owner.intent;
    const SlotSpec* slot = find_argument(intent, name);
    if (slot == nullptr) {
      const std::string cause =
          fmt::format("intent {} has no argument {}", quote(intent.name), quote(name));
      add(perhaps_a_slip("unknown_slot", cause, name, argument_names(intent)), path);
      slot = find_argument(intent, found.back().meant.value_or(""));
    }
    if (slot == nullptr || value.is_null()) {
      return;
    }
    if (value.is_array() && !slot->repeated) {
      add({"repeated_slot",
           fmt::format("slot {} takes one value, not an array", quote(slot->name))},
          path);
    } else if (!value.is_array() && slot->repeated) {
      add({"value_not_allowed", fmt::format("slot {} takes an array", quote(slot->name))}, path);
    } else if (value.is_array()) {
      for (std::size_t index = 0; const Json& each : value) {
        check_value(each, *slot, owner, fmt::format("{}[{}]", path, index++));
      }
    } else {
      check_value(value, *slot, owner, path);
    }
  }

  void check_value(const Json& value, const SlotSpec& slot, const Owner& owner,
                   const std::string& path) {
    if (++values_ > Limits::values_per_frame) {
      throw InputError(
          "too_many_values",
          fmt::format("the calls have more values than the limit of {}", Limits::values_per_frame));
    }
    const ValueRule rule = validator_.values().rule_of(slot);
    if (value.is_object() && !rule.children.empty()) {
      check_child(value, slot, rule, owner, path);
      return;
    }
    if (type_of_argument(value, rule.types) != nullptr) {
      return;
    }
    const bool is_time = are_words_for_a_time(value, rule.types, validator_.values().language());
    ValueRule words = rule;
    words.types.clear();
    words.span |= is_time;
    if (value.is_string() && words.takes_words()) {
      check_length(value.get_ref<const std::string&>());
      if (auto fault = validator_.values().check({slot.name, value}, words, input_, false)) {
        add(*std::move(fault), path);
      }
      return;
    }
    std::vector<std::string> forms;
    for (const TypeRule& type : rule.types) {
      const char* as_number = type.type == ValueType::digits ? " as a string"
                              : value.is_number()            ? ""
                                                             : " as a JSON number";
      forms.push_back(print_type(type) +
                      (type.type == ValueType::time ? " in ISO 8601" : as_number));
    }
    if (words.takes_words()) {
      forms.emplace_back("a string");
    }
    if (!rule.children.empty()) {
      forms.push_back("an object for " + join(rule.children, " or "));
    }
    add({"value_not_allowed", fmt::format("slot {} takes {}, not {}", quote(slot.name),
                                          join(forms, " or "), print_json(value))},
        path);
  }

  const Validator& validator_;
  const Utterance* input_;
  int values_ = 0;
};

}  // namespace

std::vector<Violation> check_tool_calls(const Json& row, const Validator& validator) {
  const bool in_message = is_message(row);
  std::optional<Utterance> input;
  if (in_message && has(row, "input")) {
    check_length(text_member(row, "input"));
    input.emplace(text_member(row, "input"));
  }
  CallChecker checker(validator, input ? &*input : nullptr);
  for (std::size_t index = 0; const Json* call : tool_calls_in(row)) {
    checker.check_call(*call, fmt::format("{}[{}]", in_message ? "tool_calls" : "", index++));
  }
  return std::move(checker.found);
}

}  // namespace espalier
