#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "espalier/ontology.h"

// The names of the types, and the languages that have each.
namespace espalier {

/// In the order of ValueType.
inline constexpr std::array<std::string_view, 7> type_names = {
    "number", "ordinal", "percent", "duration", "time", "integer", "digits"};
/// In the order of Leaning.
inline constexpr std::array<std::string_view, 3> leaning_names = {"", "morning", "past"};
/// In the order of Relation.
inline constexpr std::array<std::string_view, 2> relation_names = {"before", "after"};
/// In the order of Grain.
inline constexpr std::array<std::string_view, 7> grain_names = {"second", "minute", "hour", "day",
                                                                "week",   "month",  "year"};

inline std::string_view name_of(ValueType type) {
  return type_names[static_cast<int>(type)];
}

inline std::string_view name_of(Grain grain) {
  return grain_names[static_cast<int>(grain)];
}

std::optional<ValueType> type_named(std::string_view name);

inline std::string_view name_of(Relation relation) {
  return relation_names[static_cast<int>(relation)];
}

/// The type whose words a `type` takes, and that it resolves as.
inline ValueType read_as(ValueType type) {
  return type == ValueType::integer ? ValueType::number : type;
}

/// Whether `type` is a number, an ordinal or a percentage, and so may have a range.
inline bool is_numeric(ValueType type) {
  return read_as(type) <= ValueType::percent;
}

/// As an ontology has it, such as `@number(10..32)`.
std::string print_type(const TypeRule& rule);

/// The language alone, such as `zh` for `zh-CN`. Throws OntologyError if `tag` names none.
std::string base_language(const std::string& tag);

/// Whether values of `type` can be read in the language `tag`. Throws as `base_language` does.
bool has_type(const std::string& tag, ValueType type);

/// Throws OntologyError, with the cause, unless `rule` can be enforced in the language `tag`.
void check_type(const TypeRule& rule, const std::string& tag);

/// Whether any slot has a type.
bool has_types(const Ontology& ontology);

}  // namespace espalier
