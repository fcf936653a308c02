#include "ontology/value_types.h"

#include <fmt/format.h>
#include <unicode/locid.h>
#include <algorithm>
#include <cmath>

#include "io/icu_status.h"
#include "io/quoting.h"
#include "ontology/narrow.h"

namespace espalier {

std::optional<ValueType> type_named(std::string_view name) {
  const auto* found = std::ranges::find(type_names, name);
  if (found == type_names.end()) {
    return std::nullopt;
  }
  return static_cast<ValueType>(found - type_names.begin());
}

std::string print_type(const TypeRule& rule) {
  if (rule.leaning != Leaning::none) {
    return fmt::format("@{}({})", name_of(rule.type),
                       leaning_names[static_cast<int>(rule.leaning)]);
  }
  const auto bound = [](double value) { return std::isinf(value) ? "" : fmt::format("{}", value); };
  const std::string range =
      rule.has_range() ? fmt::format("({}..{})", bound(rule.least), bound(rule.most)) : "";
  return fmt::format("@{}{}", name_of(rule.type), range);
}

std::string base_language(const std::string& tag) {
  std::string hyphenated = tag;
  std::ranges::replace(hyphenated, '_', '-');
  IcuStatus status;
  const icu::Locale locale = icu::Locale::forLanguageTag(hyphenated, status);
  if (status.isFailure() || *locale.getISO3Language() == '\0') {
    throw OntologyError(fmt::format(
        R"(there is no language {}; give its code, such as "en", "de" or "zh-CN")", quote(tag)));
  }
  return locale.getLanguage();
}

bool has_type(const std::string& tag, ValueType type) {
  const std::string language = base_language(tag);
  return is_numeric(type) || type == ValueType::digits || language == "en" || language == "zh";
}

void check_type(const TypeRule& rule, const std::string& tag) {
  if (!has_type(tag, rule.type)) {
    throw OntologyError(
        fmt::format("@{} is read only in English and Chinese, and the language is {}",
                    name_of(rule.type), quote(tag)));
  }
  if (rule.has_range() && !is_numeric(rule.type)) {
    throw OntologyError(fmt::format("@{} cannot have a range", name_of(rule.type)));
  }
  if (rule.leaning != Leaning::none && rule.type != ValueType::time) {
    throw OntologyError(
        fmt::format("there is no {}; only @time has readings to choose among", print_type(rule)));
  }
  if (!rule.contains(rule.least) && !rule.contains(std::ceil(rule.least))) {
    throw OntologyError(fmt::format("the range of {} is empty", print_type(rule)));
  }
}

bool has_types(const Ontology& ontology) {
  return std::ranges::any_of(every_slot(ontology),
                             [](const SlotSpec& slot) { return !slot.rule.types.empty(); });
}

}  // namespace espalier
