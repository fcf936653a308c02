#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "grammar/validator.h"
#include "io/json_writer.h"
#include "records/record.h"

// Records as JSON. Whatever reads throws InputError, naming the key that is wrong.
namespace espalier {

/// A number as the value is read as its text.
Slot read_slot(const Json& json);

/// The frame under the key `semantics` of `object`.
Frame read_semantics(const Json& object);

/// The same, but it adds each fault to `faults` and goes on. A node that cannot be read leaves a
/// blank one in its place.
Frame read_semantics(const Json& object, std::vector<Violation>& faults);

/// The value of the key `semantics` for `frame`.
void write_semantics(const Frame& frame, JsonWriter& json);
Json write_semantics(const Frame& frame);

/// The code of the error for a row whose `options` are unusable.
inline constexpr const char* invalid_options = "invalid_options";

Record read_record(const Json& object);
Json write_record(const Record& record);

/// Whether `row` stands for a line that could not be parsed.
inline bool is_error_record(const Json& row) {
  return row.contains("error") && !row.contains("semantics");
}

/// The member `confidence` of `object`, if it is a number from 0 to 1. Other systems put other
/// things there, which are no fault in a frame.
std::optional<double> read_confidence(const Json& object);

/// A probability to four significant digits.
Json write_confidence(double confidence);

const char* name_of(SlotMatch match);

/// "train", "dev" or "test".
const char* name_of(Split split);

/// It also knows "valid" and "validation".
std::optional<Split> split_named(std::string_view name);

/// The one that the member `partition` of `row` names, if any.
std::optional<Split> read_split(const Json& row);

}  // namespace espalier
