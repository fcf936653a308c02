#include "corpus/record_check.h"

#include <re2/re2.h>
#include <format>

#include "corpus/json_rows.h"
#include "corpus/record_json.h"
#include "ontology/limits.h"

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

}  // namespace

std::optional<Notation> notation_of(LineReader& lines) {
  // Both open with a brace, but only JSON goes on with a quoted key and a colon.
  static const RE2 record(R"(^\s*(\[\s*)?\{\s*["'“][^"'”]*["'”]\s*:)");
  static const RE2 brackets(R"(^\s*\{(\s+\}|\s*("(\\.|[^"\\])*"\s*|[^"{}\[\s][^"{}\[]*)[\[}]))");
  if (opens_document(lines) || RE2::PartialMatch(lines.peek(/*one_line=*/true), record)) {
    return Notation::records;
  }
  return RE2::PartialMatch(lines.peek(/*one_line=*/true), brackets)
             ? std::optional(Notation::brackets)
             : std::nullopt;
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
      refuse_record(std::format("there are {} alternatives; the limit is {}", alternatives.size(),
                                Limits::beam));
    }
    for (std::size_t index = 0; index < alternatives.size(); ++index) {
      check_reading(alternatives[index], std::format("alternatives[{}]", index), input, validator,
                    found);
    }
  });
  return found;
}

}  // namespace espalier
