#pragma once

#include <string>
#include <vector>

#include "espalier/ontology.h"
#include "io/json_writer.h"

// Resolved values, and a request's lists and `now`, as JSON.
namespace espalier {

/// Checks only the shape. Throws InputError.
Resolved read_resolved(const Json& json);
void write_resolved(const Resolved& resolved, JsonWriter& json);

/// A whole number is written without a point.
Json write_amount(double amount);

/// An object with an array for each list. Throws Error.
std::vector<ValueList> read_lists(const Json& json);
std::vector<std::string> read_filters(const Json& json);
Json write_lists(const std::vector<ValueList>& lists);

/// A string in ISO 8601. Throws Error.
std::string read_now(const Json& json);

}  // namespace espalier
