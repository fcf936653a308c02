#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "espalier/ontology.h"
#include "ontology/pattern_tree.h"

// The parts of JSON Schema that the export of records and the export of tools share.
namespace espalier::schema {

using Schema = nlohmann::ordered_json;

/// `choices` is an array of at least one.
Schema any_of(Schema choices);

Schema closed_object(const Schema& properties, const std::vector<std::string>& required);

/// A string that `tree` matches whole.
Schema matching(const PatternTree& tree);

/// A moment in ISO 8601.
Schema moment();
Schema digits();

/// A number within the range of `rule`.
Schema amount(const TypeRule& rule);

}  // namespace espalier::schema
