#include "engine/stream/result_record.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include "io/limits.h"
#include "records/record_json.h"

namespace espalier {
namespace {

void write_words(const UnexplainedWords& words, JsonWriter& json) {
  json.key("text").string(words.text);
  json.key("start").integer(words.offsets.start);
  json.key("end").integer(words.offsets.end);
}

void write_reading(const Reading& reading, JsonWriter& json) {
  write_semantics(reading.frame, json.key("semantics"));
  json.key("confidence").probability(reading.confidence);
  if (reading.truncated) {
    json.key("truncated").value(true);
  }
  if (!reading.unexplained.empty()) {
    json.key("unexplained").objects(reading.unexplained, write_words);
  }
}

constexpr std::array result_keys = {"semantics",   "confidence", "truncated",
                                    "unexplained", "rejected",   "alternatives"};
constexpr std::array error_keys = {"line", "code", "error"};

/// The row's own fields, and its `input`. One that has the name of a key of the answer gains its
/// number, as a table's column does. A row may also be an earlier result, whose answer is then left
/// out.
void write_row(const InputRow& row, bool failed, JsonWriter& json) {
  const Json& fields = row.fields;
  const bool was_result =
      has(fields, "semantics") && fields["semantics"].is_array() && read_confidence(fields);
  static const RE2 our_code(
      "invalid_.*|too_many_.*|line_too_long|out_of_memory|ambiguous_value|truncated_frame");
  const bool was_error = is_error_record(fields) && fields.value("code", Json()).is_string() &&
                         RE2::FullMatch(fields["code"].get<std::string>(), our_code) &&
                         fields.value("line", Json()).is_number();
  const auto input = std::string_view(row.request.text).substr(0, Limits::utterance_bytes);
  bool has_input = false;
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
    has_input = has_input || name == "input";
    if (name == "input") {
      json.key(name).string(input);
    } else {
      json.key(name).value(value);
    }
  }
  if (!has_input) {
    json.key("input").string(input);
  }
}

void write_answer(const Parse& parse, bool has_alternatives, JsonWriter& json) {
  write_reading(parse, json);
  if (parse.rejected) {
    json.key("rejected").object([&] { write_reading(*parse.rejected, json); });
  }
  if (has_alternatives) {
    json.key("alternatives").objects(parse.alternatives, write_reading);
  }
}

}  // namespace

std::string result_record(const InputRow& row, const Outcome& outcome, int n_best) {
  JsonWriter json;
  json.object([&] {
    const auto* error = std::get_if<InputError>(&outcome);
    write_row(row, error != nullptr, json);
    if (error != nullptr) {
      json.key("line").value(row.line);
      json.key("code").string(error->code());
      json.key("error").string(error->what());
    } else {
      write_answer(std::get<Parse>(outcome), row.request.options.n_best.value_or(n_best) > 1, json);
    }
  });
  return std::move(json).take();
}

}  // namespace espalier
