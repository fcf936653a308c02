#include "records/options_json.h"

#include <cmath>

#include "io/unicode.h"
#include "records/record_json.h"
#include "records/value_json.h"

namespace espalier {
namespace {

int whole_number(const Json& json) {
  expect(json.is_number_integer() && std::abs(json.get<double>()) < 1e9, json,
         "a small whole number");
  return json;
}

double any_number(const Json& json) {
  expect(json.is_number(), json, "a number");
  return json;
}

KeyReaders readers_into(RequestOptions& request) {
  return {
      {"beam", [&](const Json& json) { request.beam = whole_number(json); }},
      {"n_best", [&](const Json& json) { request.n_best = whole_number(json); }},
      {"max_intents", [&](const Json& json) { request.max_intents = whole_number(json); }},
      {"only", [&](const Json& json) { request.only = read_filters(json); }},
      {"min_confidence", [&](const Json& json) { request.min_confidence = any_number(json); }},
      {"lists", [&](const Json& json) { request.lists = read_lists(json); }},
      {"now", [&](const Json& json) { request.now = read_now(json); }},
  };
}

}  // namespace

RequestOptions read_request_options(const Json& object, KeyReaders others) {
  RequestOptions request;
  if (!object.is_null()) {
    others.merge(readers_into(request));
    within_key("options", [&] { read_keys(object, others); });
  }
  return request;
}

RequestOptions options_of_row(const Json& row) try {
  if (!has(row, "options")) {
    return {};
  }
  const Json& given = row["options"];
  if (!given.is_string()) {
    return read_request_options(given);
  }
  const std::string_view cell = trim(given.get_ref<const std::string&>());
  Json object;
  within_key("options", [&] { object = cell.empty() ? Json() : parse_json(cell); });
  return read_request_options(object);
} catch (const Error& error) {
  throw InputError(invalid_options, error.what());
}

std::optional<std::string> misplaced_option(const Json& row) {
  static RequestOptions never_filled;
  static const KeyReaders options = readers_into(never_filled);
  for (const auto& [key, value] : row.items()) {
    if (options.contains(key) && !value.is_null()) {
      return fmt::format(R"({0} is an option only under "options", as in "options": {{{0}: ...}})",
                         quote(key));
    }
  }
  return std::nullopt;
}

InputError unusable_options(const Error& cause) {
  return {invalid_options, fmt::format("options: {}", cause.what())};
}

}  // namespace espalier
