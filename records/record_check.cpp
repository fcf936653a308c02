#include "records/record_check.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include "grammar/brackets.h"
#include "io/limits.h"
#include "io/strings.h"
#include "io/unicode.h"
#include "records/options_json.h"
#include "records/record_json.h"
#include "records/tool_calls.h"

namespace espalier {
namespace {

void check_reading(const Json& reading, const std::string& prefix,
                   std::optional<std::string_view> input, const Validator& validator,
                   std::vector<Violation>& all) {
  std::vector<Violation> malformed;
  const Frame frame = read_semantics(reading, malformed);
  std::vector<Violation> found = validator.check(frame, input);
  // What stands in for an unreadable node is no further fault.
  std::erase_if(found, [&](const Violation& violation) {
    return std::ranges::any_of(
        malformed, [&](const Violation& shape) { return violation.path.starts_with(shape.path); });
  });
  found.insert(found.begin(), malformed.begin(), malformed.end());
  for (Violation& violation : found) {
    violation.path.insert(0, prefix.empty() || violation.path.empty() ? prefix : prefix + '.');
    all.push_back(std::move(violation));
  }
}

/// Whether the JSON at `start` is an empty array, or has a key of tool calls and none of a record.
bool begins_tool_calls(std::string_view start) {
  static const RE2 no_calls(R"(^\s*\[\s*\]\s*$)");
  static const RE2 json(R"(^[\s\[\],]*\{\s*")");
  static const RE2 call(R"x("(name|function|tool_calls|role)"\s*:|\n\[\])x");
  static const RE2 record(R"x("semantics"\s*:)x");
  return RE2::PartialMatch(start, no_calls) ||
         (RE2::PartialMatch(start, json) && RE2::PartialMatch(start, call) &&
          !RE2::PartialMatch(start, record));
}

std::optional<Notation> notation_at(std::string_view start) {
  if (begins_tool_calls(start)) {
    return Notation::tools;
  }
  // Both open with a brace, but only JSON goes on with a quoted key and a colon.
  static const RE2 record(R"(^\s*(\[\s*)?\{\s*["'“][^"'”]*["'”]\s*:)");
  static const RE2 brackets(R"(^\s*\{(\s+\}|\s*("(\\.|[^"\\])*"\s*|[^"{}\[\s][^"{}\[]*)[\[}]))");
  if (RE2::PartialMatch(start, record)) {
    return Notation::records;
  }
  return RE2::PartialMatch(start, brackets) ? std::optional(Notation::brackets) : std::nullopt;
}

std::vector<Violation> check_text(std::string_view fenced, const Validator& validator) {
  std::string text;
  for (const std::string_view line : split(fenced, '\n')) {
    text.append(is_code_fence(line) ? "" : line) += '\n';
  }
  const std::optional<Notation> notation = notation_at(text);
  if (!notation) {
    return {{"unknown_notation", "this is not plainly a record, tool calls or bracket notation"}};
  }
  if (notation == Notation::records) {
    const Json record = parse_object(text);
    return check_record(record, validator_for(record, validator));
  }
  if (notation == Notation::tools) {
    const Json row = parse_json(text);
    return check_tools_row(row, validator_for(row, validator));
  }
  std::ranges::replace_if(text, [](char byte) { return byte == '\n' || byte == '\r'; }, ' ');
  return validator.check(parse_brackets(text), std::nullopt);
}

std::vector<Violation> check_given(const Json& given, const Validator& validator) try {
  if (given.is_string()) {
    return check_text(given.get_ref<const std::string&>(), validator);
  }
  if (holds_tool_calls(given)) {
    return check_tools_row(given, validator_for(given, validator));
  }
  if (!given.is_object()) {
    refuse_record(fmt::format("expected a JSON object or string, not {}", given.type_name()));
  }
  return check_record(given, validator_for(given, validator));
} catch (const InputError& error) {
  return {{error.code(), error.what()}};
}

}  // namespace

std::optional<Notation> notation_of(LineReader& lines) {
  // An error record, or a message without calls, may stand before tool calls too.
  static const RE2 tells_nothing(R"x(^\{.*"(error|role)"\s*:.*\}\s*$)x");
  const std::string line(lines.peek(/*one_line=*/true));
  if (trim(line) == "[]" && mentions_key(lines.peek(), "semantics")) {
    return std::nullopt;
  }
  const std::optional<Notation> notation = notation_at(line);
  if (notation == Notation::tools) {
    return notation;
  }
  const bool document = opens_document(lines);
  const bool undecided = document || RE2::PartialMatch(line, tells_nothing);
  if (undecided && !mentions_key(line, "semantics") && begins_tool_calls(lines.peek())) {
    return Notation::tools;
  }
  return document ? Notation::records : notation;
}

Validator validator_for(const Json& row, const Validator& validator) {
  // An error record is invalid as it is, and may be the very answer to unusable options.
  const RequestOptions options = is_error_record(row) ? RequestOptions() : options_of_row(row);
  try {
    return validator.with(options);
  } catch (const Error& error) {
    throw unusable_options(error);
  }
}

std::vector<Violation> check_tools_row(const Json& row, const Validator& validator) {
  if (is_error_record(row) || row.contains("semantics")) {
    return check_record(row, validator);
  }
  if (!holds_tool_calls(row)) {
    refuse_record(R"(expected an array of tool calls, or an object with "name" or "tool_calls")");
  }
  return check_tool_calls(row, validator);
}

std::vector<Violation> check_record(const Json& record, const Validator& validator) {
  if (is_error_record(record)) {
    return {{"error_record", "this line was not parsed: " + print_json(record["error"])}};
  }
  std::vector<Violation> found;
  const auto attempt = [&](const char* key, const auto& check) {
    try {
      if (has(record, key)) {
        check();
      }
    } catch (const InputError& error) {
      found.push_back({error.code(), error.what(), key});
    }
  };
  std::optional<std::string_view> input;
  attempt("input", [&] { input = text_member(record, "input"); });
  check_reading(record, "", input, validator, found);
  attempt("rejected",
          [&] { check_reading(record["rejected"], "rejected", input, validator, found); });
  attempt("alternatives", [&] {
    const Json& alternatives = member(record, "alternatives", Json::value_t::array);
    if (alternatives.size() > Limits::beam) {
      refuse_record(fmt::format("there are {} alternatives; the limit is {}", alternatives.size(),
                                Limits::beam));
    }
    for (std::size_t index = 0; index < alternatives.size(); ++index) {
      check_reading(alternatives[index], fmt::format("alternatives[{}]", index), input, validator,
                    found);
    }
  });
  return found;
}

Json write_fault(const Violation& fault, Json json) {
  json["path"] = fault.path;
  json["code"] = fault.code;
  json["message"] = fault.message;
  if (fault.meant) {
    json["suggestion"] = *fault.meant;
  }
  return json;
}

Json faults_of(const Json& given, const Validator& validator) {
  Json faults = Json::array();
  for (const Violation& fault : check_given(given, validator)) {
    faults.push_back(write_fault(fault));
  }
  return faults;
}

}  // namespace espalier
