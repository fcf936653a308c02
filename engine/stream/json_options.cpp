#include "engine/stream/json_options.h"

#include "engine/choices.h"
#include "io/json_keys.h"
#include "records/value_json.h"

namespace espalier {
namespace {

int whole_number(const Json& json) {
  expect(json.is_number_integer() && std::abs(json.get<double>()) < 1e9, json,
         "a small whole number");
  return json;
}

/// To RequestOptions an empty list is no filter at all, which is the opposite of what it says.
std::vector<std::string> filters(const Json& json) {
  std::vector<std::string> names = each_of(json, string_in);
  if (names.empty()) {
    throw Error("the list is empty, so nothing would be allowed");
  }
  return names;
}

/// Reads a request's options, and any `others`.
RequestOptions read_all(const Json& object, KeyReaders others) {
  RequestOptions request;
  others.insert({
      {"beam", [&](const Json& json) { request.beam = whole_number(json); }},
      {"n_best", [&](const Json& json) { request.n_best = whole_number(json); }},
      {"max_intents", [&](const Json& json) { request.max_intents = whole_number(json); }},
      {"only", [&](const Json& json) { request.only = filters(json); }},
      {"min_confidence",
       [&](const Json& json) {
         expect(json.is_number(), json, "a number");
         request.min_confidence = json.get<double>();
       }},
      {"lists", [&](const Json& json) { request.lists = read_lists(json); }},
      {"now", [&](const Json& json) { request.now = read_now(json); }},
  });
  within_key("options", [&] { read_keys(object, others); });
  return request;
}

}  // namespace

RequestOptions read_request_options(const Json& object) {
  return read_all(object, {});
}

RequestOptions read_options(const Json& object, ParserOptions& loading) {
  std::optional<std::string> ontology;
  const auto path = [](const Json& json) { return std::filesystem::path(string_in(json)); };
  const KeyReaders readers = {
      {"ontology", [&](const Json& json) { ontology = string_in(json); }},
      {"device",
       [&](const Json& json) { loading.device = choice_named(devices, string_in(json)); }},
      {"precision",
       [&](const Json& json) { loading.precision = choice_named(precisions, string_in(json)); }},
      {"plugins", [&](const Json& json) { loading.plugins = each_of(json, path); }},
  };
  RequestOptions request = read_all(object, readers);
  // Loaded out here, so that its errors keep their type.
  if (ontology) {
    loading.ontology = Ontology::load(*ontology);
  }
  return request;
}

}  // namespace espalier
