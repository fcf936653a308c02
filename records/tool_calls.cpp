#include "records/tool_calls.h"

#include <fmt/format.h>

#include "grammar/each_slot.h"
#include "grammar/export/tool_names.h"
#include "io/json_rows.h"
#include "io/limits.h"
#include "io/quoting.h"
#include "io/unicode.h"
#include "records/value_json.h"
#include "values/reader.h"
#include "values/resolved.h"

namespace espalier {
namespace {

Json argument_for(const Slot& slot) {
  if (!slot.resolved) {
    return slot.value;
  }
  if (slot.resolved->type == ValueType::time) {
    return is_told_by_its_start(*slot.resolved) ? slot.resolved->time.start : slot.value;
  }
  const int sign = slot.resolved->relation == Relation::before ? -1 : 1;
  return slot.resolved->type == ValueType::digits ? Json(slot.resolved->digits)
                                                  : write_amount(sign * slot.resolved->value);
}

Json call_for(const Intent& intent, const DomainSpec& domain);

Json argument_for(const Slot& slot, const SlotSpec& spec, const DomainSpec& domain) {
  if (!slot.child) {
    return argument_for(slot);
  }
  Json call = call_for(*slot.child, domain);
  return spec.rule.children.size() == 1 ? std::move(call["arguments"]) : call;
}

Json call_for(const Intent& intent, const DomainSpec& domain) {
  Json arguments = Json::object();
  for (const SlotSpec& spec : find_named(domain.intents, intent.name)->slots) {
    Json values;
    for (const Slot& slot : intent.slots) {
      if (slot.name == spec.name) {
        values.push_back(argument_for(slot, spec, domain));
      }
    }
    arguments[argument_name(spec.name)] = spec.repeated || values.is_null() ? values : values[0];
  }
  return {{"name", function_name(domain.name, intent.name)}, {"arguments", std::move(arguments)}};
}

bool is_digits(std::string_view text) {
  text.remove_prefix(text.starts_with('+') ? 1 : 0);
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

/// APIs send them as text, and some send none for a function that takes none.
Json read_arguments(const Json& given) try {
  if (given.is_string()) {
    const auto& text = given.get_ref<const std::string&>();
    return trim(text).empty() ? Json::object() : parse_object(text);
  }
  if (!given.is_object()) {
    refuse_record(fmt::format("expected a JSON object, not {}", given.type_name()));
  }
  return given;
} catch (const InputError& error) {
  throw InputError(error.code(), fmt::format("in the arguments, {}", error.what()));
}

/// `content` is a message's text, or its blocks.
void add_calls_in_content(const Json& content, std::vector<const Json*>& calls) {
  if (content.is_string() && calls.empty() && mentions_key(content.get<std::string>(), "name")) {
    refuse_record("the message has its calls within its text; give that text by itself");
  }
  for (const Json& block : content) {
    if (has(block, "functionCall") || block.contains("name")) {
      calls.push_back(has(block, "functionCall") ? &block["functionCall"] : &block);
    }
  }
}

}  // namespace

bool is_message(const Json& row) {
  return row.contains("tool_calls") ||
         (row.contains("role") &&
          (row.contains("content") || row.contains("parts") || row.contains("function_call")));
}

bool holds_tool_calls(const Json& row) {
  return row.is_array() || (!row.contains("semantics") &&
                            (is_message(row) || row.contains("name") || row.contains("function")));
}

std::vector<const Json*> tool_calls_in(const Json& row) {
  std::vector<const Json*> all;
  const auto add_each = [&](const Json& calls) {
    if (calls.is_array()) {
      std::ranges::transform(calls, std::back_inserter(all),
                             [](const Json& call) { return &call; });
    } else {
      all.push_back(&calls);
    }
  };
  if (!is_message(row)) {
    add_each(row);
  }
  for (const char* key : {"tool_calls", "function_call"}) {
    if (is_message(row) && has(row, key)) {
      add_each(row[key]);
    }
  }
  for (const char* key : {"content", "parts"}) {
    if (is_message(row) && has(row, key)) {
      add_calls_in_content(row[key], all);
    }
  }
  if (all.size() > Limits::intents_per_frame) {
    throw InputError("too_many_intents", fmt::format("there are {} calls; the limit is {}",
                                                     all.size(), Limits::intents_per_frame));
  }
  return all;
}

ToolCall read_tool_call(const Json& json) {
  const Json& call = has(json, "function") && !json.contains("name") ? json["function"] : json;
  const std::string& name = text_member(call, "name");
  // Anthropic's API, Gemini's and Llama's prompts each have a word of their own.
  for (const char* key : {"arguments", "input", "args", "parameters"}) {
    if (has(call, key)) {
      return {name, read_arguments(call[key])};
    }
  }
  for (const auto& [key, value] : call.items()) {
    if (value.is_object()) {
      refuse_record(fmt::format(R"(expected "arguments", not {})", quote(key)));
    }
  }
  return {name, Json::object()};
}

ToolCall read_child_call(const Json& value, const ValueRule& rule, const std::string& domain) {
  return rule.children.size() == 1 ? ToolCall{function_name(domain, rule.children.front()), value}
                                   : read_tool_call(value);
}

std::optional<CalledIntent> find_function(const Ontology& ontology, const std::string& function) {
  const std::optional<IntentName> plain = plain_intent_of(function);
  for (const DomainSpec& domain : ontology.domains) {
    for (const IntentSpec& intent : domain.intents) {
      if (plain ? plain->domain == domain.name && plain->intent == intent.name
                : function_name(domain.name, intent.name) == function) {
        return CalledIntent{domain, intent};
      }
    }
  }
  return std::nullopt;
}

const SlotSpec* find_argument(const IntentSpec& intent, const std::string& argument) {
  if (const std::optional<std::string> plain = plain_slot_of(argument)) {
    return find_named(intent.slots, *plain);
  }
  const auto found = std::ranges::find(
      intent.slots, argument, [](const SlotSpec& slot) { return argument_name(slot.name); });
  return found == intent.slots.end() ? nullptr : &*found;
}

const TypeRule* type_of_argument(const Json& value, const std::vector<TypeRule>& types) {
  const auto found = std::ranges::find_if(types, [&](const TypeRule& rule) {
    if (rule.type == ValueType::time) {
      return value.is_string() && Now::read(value.get_ref<const std::string&>());
    }
    if (rule.type == ValueType::digits) {
      return value.is_string() && is_digits(value.get_ref<const std::string&>());
    }
    if (!value.is_number() || !rule.contains(value)) {
      return false;
    }
    const double amount = value;
    return rule.type != ValueType::ordinal || amount == std::floor(amount);
  });
  return found == types.end() ? nullptr : &*found;
}

bool are_words_for_a_time(const Json& value, const std::vector<TypeRule>& types,
                          const std::string& language) {
  const auto time = std::ranges::find(types, ValueType::time, &TypeRule::type);
  if (time == types.end() || !value.is_string()) {
    return false;
  }
  check_length(value.get_ref<const std::string&>());
  const Utterance words(value.get<std::string>());
  if (words.size() == 0) {
    return false;
  }
  const ValueReader& reader = ValueReader::of(language);
  const SpokenNumbers numbers = reader.numbers(words);
  const TokenSpan all{0, words.size() - 1};
  // Without the call's `now`, only a time of day or a day is sure to have been written in full.
  return reader.type_of({&*time, 1}, words, numbers, all) != nullptr &&
         !is_told_by_its_start(
             reader.resolve({&*time, 1}, words, numbers, all, Now()).value_or(Resolved()));
}

Json write_tool_calls(const Frame& frame, const Ontology& ontology) {
  Json calls = Json::array();
  for_each_request(frame, [&](const Domain& domain, const Intent& intent) {
    calls.push_back(call_for(intent, *find_named(ontology.domains, domain.name)));
  });
  return calls;
}

}  // namespace espalier
