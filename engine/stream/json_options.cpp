#include "engine/stream/json_options.h"

#include <fmt/format.h>
#include <functional>
#include <map>
#include <ranges>

#include "engine/choices.h"
#include "io/quoting.h"
#include "io/strings.h"
#include "io/suggestions.h"

namespace espalier {
namespace {

/// What to do with the value of each key.
using Readers = std::map<std::string, std::function<void(const Json&)>>;

void expect(bool found, const Json& json, const char* wanted) {
  if (!found) {
    throw Error(fmt::format("expected {}, not {}", wanted,
                            json.is_number() ? json.dump() : json.type_name()));
  }
}

template <typename Value>
const Value& named(const std::map<std::string, Value>& all, const std::string& name) {
  const auto found = all.find(name);
  if (found == all.end()) {
    const auto keys = std::views::keys(all);
    const std::vector<std::string> names(keys.begin(), keys.end());
    throw Error(fmt::format("{} is not one of {}{}", quote(name), join(names, ", "),
                            suggestion(name, names)));
  }
  return found->second;
}

/// Calls `read`, and says in any error that it was reading `key`.
void within_key(const std::string& key, const auto& read) try {
  read();
} catch (const Error& error) {
  throw Error(fmt::format("{}: {}", printable(key), error.what()));
}

void read_keys(const Json& object, const Readers& readers) {
  expect(object.is_object() || object.is_null(), object, "an object");
  for (const auto& item : object.items()) {
    const auto& read = named(readers, item.key());
    if (!item.value().is_null()) {
      within_key(item.key(), [&] { read(item.value()); });
    }
  }
}

int whole_number(const Json& json) {
  expect(json.is_number_integer() && std::abs(json.get<double>()) < 1e9, json,
         "a small whole number");
  return json;
}

std::string string_in(const Json& json) {
  expect(json.is_string(), json, "a string");
  return json;
}

template <typename Read>
auto each_of(const Json& json, Read read) {
  expect(json.is_array(), json, "a list");
  std::vector<std::invoke_result_t<Read, Json>> all;
  std::ranges::transform(json, std::back_inserter(all), read);
  return all;
}

/// To RequestOptions an empty list is no filter at all, which is the opposite of what it says.
std::vector<std::string> filters(const Json& json) {
  std::vector<std::string> names = each_of(json, string_in);
  if (names.empty()) {
    throw Error("the list is empty, so nothing would be allowed");
  }
  return names;
}

ListEntry list_entry(const Json& json) {
  if (!json.is_object()) {
    return {string_in(json)};
  }
  ListEntry entry;
  read_keys(json,
            {{"value", [&](const Json& value) { entry.value = string_in(value); }},
             {"synonyms", [&](const Json& all) { entry.synonyms = each_of(all, string_in); }}});
  return entry;
}

std::vector<ValueList> value_lists(const Json& json) {
  expect(json.is_object(), json, "an object");
  std::vector<ValueList> lists;
  for (const auto& item : json.items()) {
    within_key(item.key(),
               [&] { lists.push_back({item.key(), each_of(item.value(), list_entry)}); });
  }
  return lists;
}

/// Reads a request's options, and any `others`.
RequestOptions read_all(const Json& object, Readers others) {
  RequestOptions request;
  others.insert({
      {"beam", [&](const Json& json) { request.beam = whole_number(json); }},
      {"n_best", [&](const Json& json) { request.n_best = whole_number(json); }},
      {"only", [&](const Json& json) { request.only = filters(json); }},
      {"min_confidence",
       [&](const Json& json) {
         expect(json.is_number(), json, "a number");
         request.min_confidence = json.get<double>();
       }},
      {"lists", [&](const Json& json) { request.lists = value_lists(json); }},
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
  const Readers readers = {
      {"ontology", [&](const Json& json) { ontology = string_in(json); }},
      {"device", [&](const Json& json) { loading.device = named(devices, string_in(json)); }},
      {"precision",
       [&](const Json& json) { loading.precision = named(precisions, string_in(json)); }},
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
