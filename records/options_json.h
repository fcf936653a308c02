#pragma once

#include "espalier/parser.h"
#include "io/json_keys.h"

// A request's options as JSON. Null stands for what is unset, the whole object included.
namespace espalier {

/// Throws Error for a value of the wrong type, or a key that neither a request nor `others` has.
RequestOptions read_request_options(const Json& object, KeyReaders others = {});

/// Those under the key `options` of `row`, where a table's cell has them as text. Throws
/// InputError.
RequestOptions options_of_row(const Json& row);

/// If `row` has one of a request's options among its own keys, what to tell its writer.
std::optional<std::string> misplaced_option(const Json& row);

/// The error for a row whose options are unusable, for the `cause` that a parser or a validator
/// gave.
InputError unusable_options(const Error& cause);

}  // namespace espalier
