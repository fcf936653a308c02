#include "engine/stream/result_record.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include "io/limits.h"
#include "records/record_json.h"

namespace espalier {
namespace {

Json write_reading(const Reading& reading, Json record = object_with_room(3)) {
  record["semantics"] = write_semantics(reading.frame);
  record["confidence"] = write_confidence(reading.confidence);
  if (reading.truncated) {
    record["truncated"] = true;
  }
  for (const auto& [text, offsets] : reading.unexplained) {
    record["unexplained"].push_back(
        {{"text", text}, {"start", offsets.start}, {"end", offsets.end}});
  }
  return record;
}

constexpr std::array result_keys = {"semantics",   "confidence", "truncated",
                                    "unexplained", "rejected",   "alternatives"};
constexpr std::array error_keys = {"line", "code", "error"};

/// The row's own fields. One that has the name of a key of the answer gains its number, as a
/// table's column does. A row may also be an earlier result, whose answer is then left out.
Json own_fields(const InputRow& row, bool failed) {
  const Json& fields = row.fields;
  const bool was_result =
      has(fields, "semantics") && fields["semantics"].is_array() && read_confidence(fields);
  static const RE2 our_code(
      "invalid_.*|too_many_.*|line_too_long|out_of_memory|ambiguous_value|truncated_frame");
  const bool was_error = is_error_record(fields) && fields.value("code", Json()).is_string() &&
                         RE2::FullMatch(fields["code"].get<std::string>(), our_code) &&
                         fields.value("line", Json()).is_number();
  Json record = object_with_room(fields.size() + 4);
  for (int number = 0; const auto& [key, value] : fields.items()) {
    ++number;
    const bool of_result = std::ranges::count(result_keys, key) > 0;
    const bool of_error = std::ranges::count(error_keys, key) > 0;
    if ((of_result && was_result) || (of_error && was_error)) {
      continue;
    }
    const bool taken =
        of_result || (of_error && failed) || (key == "input" && value != row.request.text);
    std::string name = key;
    while (taken && fields.contains(name)) {
      name += fmt::format(" ({})", number);
    }
    record[name] = value;
  }
  return record;
}

}  // namespace

Json result_record(const InputRow& row, const Outcome& outcome, int n_best) {
  Json record = own_fields(row, std::holds_alternative<InputError>(outcome));
  record["input"] = row.request.text.substr(0, Limits::utterance_bytes);
  if (const auto* error = std::get_if<InputError>(&outcome)) {
    record["line"] = row.line;
    record["code"] = error->code();
    record["error"] = error->what();
    return record;
  }
  const auto& parse = std::get<Parse>(outcome);
  record = write_reading(parse, std::move(record));
  if (parse.rejected) {
    record["rejected"] = write_reading(*parse.rejected);
  }
  if (row.request.options.n_best.value_or(n_best) > 1) {
    Json& alternatives = record["alternatives"] = Json::array();
    for (const Reading& reading : parse.alternatives) {
      alternatives.push_back(write_reading(reading));
    }
  }
  return record;
}

}  // namespace espalier
