#pragma once

#include <fmt/format.h>
#include <functional>
#include <map>
#include <ranges>

#include "io/json.h"
#include "io/quoting.h"
#include "io/strings.h"
#include "io/suggestions.h"

// Reads JSON in which every key must be known, as options are. A fault is an Error that names the
// keys that lead to it.
namespace espalier {

/// What to do with the value of each key.
using KeyReaders = std::map<std::string, std::function<void(const Json&)>>;

/// Null stands for an object without keys, and for a key that is not there.
void read_keys(const Json& object, const KeyReaders& readers);

/// Throws unless what was `wanted` is `found`.
void expect(bool found, const Json& json, const char* wanted);

std::string string_in(const Json& json);

template <typename Value>
const Value& choice_named(const std::map<std::string, Value>& all, const std::string& name) {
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

template <typename Read>
auto each_of(const Json& json, Read read) {
  expect(json.is_array(), json, "a list");
  std::vector<std::invoke_result_t<Read, Json>> all;
  std::ranges::transform(json, std::back_inserter(all), read);
  return all;
}

}  // namespace espalier
