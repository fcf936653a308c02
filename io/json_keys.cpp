#include "io/json_keys.h"

namespace espalier {

void expect(bool found, const Json& json, const char* wanted) {
  if (!found) {
    throw Error(fmt::format("expected {}, not {}", wanted,
                            json.is_number() ? json.dump() : json.type_name()));
  }
}

void read_keys(const Json& object, const KeyReaders& readers) {
  expect(object.is_object() || object.is_null(), object, "an object");
  for (const auto& item : object.items()) {
    const auto& read = choice_named(readers, item.key());
    if (!item.value().is_null()) {
      within_key(item.key(), [&] { read(item.value()); });
    }
  }
}

std::string string_in(const Json& json) {
  expect(json.is_string(), json, "a string");
  return json;
}

}  // namespace espalier
