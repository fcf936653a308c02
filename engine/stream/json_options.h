#pragma once

#include "espalier/parser.h"
#include "io/json.h"

// Options as C, Python and HTTP give them. Null stands for what is unset, the whole object
// included. Both functions throw Error for an unknown key or a value of the wrong type.
namespace espalier {

RequestOptions read_request_options(const Json& object);

/// Puts into `loading` the options that only a Parser's constructor takes, and returns the rest.
RequestOptions read_options(const Json& object, ParserOptions& loading);

}  // namespace espalier
