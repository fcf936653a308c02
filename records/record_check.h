#pragma once

#include <optional>
#include <vector>

#include "grammar/validator.h"
#include "io/json.h"
#include "io/json_rows.h"

namespace espalier {

enum class Notation { records, brackets, tools };

/// That of the next line of `lines`, if it plainly begins one.
std::optional<Notation> notation_of(LineReader& lines);

/// The rows of records or of tool calls.
inline JsonRows rows_in(LineReader& lines, Notation notation) {
  using enum JsonRows::Arrays;
  return JsonRows(lines, notation == Notation::tools ? are_rows : hold_rows);
}

/// `validator`, under the `options` of `row`. Throws InputError if they are unusable.
Validator validator_for(const Json& row, const Validator& validator);

/// Every fault of a record from any system: in its shape, its frame, and its rejected and
/// alternative frames. Without `input`, any value may have been said.
std::vector<Violation> check_record(const Json& record, const Validator& validator);

/// The same for a row that should hold tool calls. Throws InputError.
std::vector<Violation> check_tools_row(const Json& row, const Validator& validator);

/// Every fault of the tool calls in `row`, with paths such as `[0].arguments.level`. If `row` is
/// a message with `input`, words must have been said. Throws InputError if it holds no calls that
/// can be told apart.
std::vector<Violation> check_tool_calls(const Json& row, const Validator& validator);

/// `fault`, added to `json` under the keys that `validate --json` has for it.
Json write_fault(const Violation& fault, Json json = {});

/// An array of every fault of `given`: a record, tool calls, or a string that holds either or a
/// frame in bracket notation, perhaps in a Markdown fence as a language model would write it.
/// Its own `options` hold.
Json faults_of(const Json& given, const Validator& validator);

}  // namespace espalier
