#include "records/record_check.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include "grammar/brackets.h"
#include "io/json_rows.h"
#include "io/limits.h"
#include "io/strings.h"
#include "records/record_json.h"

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

std::optional<Notation> notation_at(std::string_view start) {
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
    return {{"unknown_notation", "this is not plainly a record or bracket notation"}};
  }
  if (notation == Notation::records) {
    return check_record(parse_object(text), validator);
  }
  std::ranges::replace_if(text, [](char byte) { return byte == '\n' || byte == '\r'; }, ' ');
  return validator.check(parse_brackets(text), std::nullopt);
}

std::vector<Violation> check_given(const Json& given, const Validator& validator) try {
  if (given.is_string()) {
    return check_text(given.get_ref<const std::string&>(), validator);
  }
  if (!given.is_object()) {
    refuse_record(fmt::format("expected a JSON object or string, not {}", given.type_name()));
  }
  return check_record(given, validator);
} catch (const InputError& error) {
  return {{error.code(), error.what()}};
}

}  // namespace

std::optional<Notation> notation_of(LineReader& lines) {
  return opens_document(lines) ? Notation::records : notation_at(lines.peek(/*one_line=*/true));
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
