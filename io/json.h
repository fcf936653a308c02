#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "espalier/error.h"
#include "io/lines.h"

// JSON within the limits. Whatever reads throws InputError, naming what is wrong.
namespace espalier {

using Json = nlohmann::ordered_json;

/// Throws the InputError for a row that is well formed in its notation, but not in its content.
[[noreturn]] void refuse_record(const std::string& cause);

Json parse_json(std::string_view text);
Json parse_object(std::string_view text);

/// The member `key` of `object`, which must be there and be of the given type.
const Json& member(const Json& object, const char* key, Json::value_t type);
const std::string& text_member(const Json& object, const char* key);

/// Whether `object` has `key`, and not as null.
bool has(const Json& object, const char* key);

/// A value within a JSON document, still as text, and the line that it starts on.
struct JsonPart {
  /// Empty in an array.
  std::string key;
  Line line;
};

/// The members or elements of each value in `document`. Unless `open_objects`, an object is itself
/// a part. Throws Error, with `source` and the line, if `document` is not JSON.
std::vector<JsonPart> parts_of(const Line& document, const std::string& source,
                               bool open_objects = true);

/// The members or elements of whatever `object` has under `key`. Throws as `parts_of` does.
std::vector<JsonPart> parts_under(const Line& object, std::string_view key,
                                  const std::string& source);

/// The text that `object` has under `key`, and its line. Throws as `parts_of` does.
std::optional<Line> text_under(const Line& object, std::string_view key, const std::string& source);

/// The member `key` of `object`, which must be an array. If it is not there, that is empty.
const Json& list_member(const Json& object, const char* key);

/// Whether `object` has `true` under `key`.
bool is_true(const Json& object, const char* key);

/// An empty object with room for so many `members`. One that has to grow copies all that it holds.
Json object_with_room(std::size_t members);

/// One line, with no control character in it. Bytes that are not UTF-8 become U+FFFD.
std::string print_json(const Json& json);

}  // namespace espalier
