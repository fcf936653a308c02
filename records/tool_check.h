#pragma once

#include <vector>

#include "grammar/validator.h"
#include "io/json.h"

namespace espalier {

/// Every fault of the tool calls in `row`, with paths such as `[0].arguments.level`. If `row` is
/// a message with `input`, words must have been said. Throws InputError if it holds no calls that
/// can be told apart.
std::vector<Violation> check_tool_calls(const Json& row, const Validator& validator);

}  // namespace espalier
