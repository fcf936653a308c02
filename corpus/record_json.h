#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "corpus/record.h"
#include "espalier/error.h"

// Records as JSON. Whatever reads throws InputError, naming the key that is wrong.
namespace espalier {

using Json = nlohmann::ordered_json;

ESPALIER_API Json parse_object(std::string_view line);

/// Whether `parse_object` would give an object that has `key`. It does not throw.
bool is_object_with(std::string_view line, const char* key);

/// The member `key` of `object`, which must be there and be of the given type.
ESPALIER_API const Json& member(const Json& object, const char* key, Json::value_t type);
ESPALIER_API const std::string& text_member(const Json& object, const char* key);

/// A number as the value is read as its text.
Slot read_slot(const Json& json);

/// The frame under the key `semantics` of `object`.
ESPALIER_API Frame read_semantics(const Json& object);

/// The value of the key `semantics` for `frame`.
ESPALIER_API Json write_semantics(const Frame& frame);

Record read_record(const Json& object);
ESPALIER_API Json write_record(const Record& record);

/// Whether `row` stands for a line that could not be parsed.
inline bool is_error_record(const Json& row) {
  return row.contains("error") && !row.contains("semantics");
}

/// The member `confidence` of `object`, if it is a number from 0 to 1. Other systems put other
/// things there, which are no fault in a frame.
std::optional<double> read_confidence(const Json& object);

/// A probability to four significant digits.
ESPALIER_API Json write_confidence(double confidence);

/// One line, with no control character in it. Bytes that are not UTF-8 become U+FFFD.
ESPALIER_API std::string print_json(const Json& json);

}  // namespace espalier
