#include "corpus/formats/rasa.h"

#include <re2/re2.h>

#include "io/quoting.h"
#include "io/suggestions.h"
#include "io/unicode.h"
#include "text/utterance.h"

namespace espalier {
namespace {

/// Every kind of label, as an array of objects.
Json attributes_of(std::string_view label) {
  if (label.starts_with('(')) {
    const std::string_view inner = label.substr(1, label.size() - 2);
    const std::size_t colon = inner.find(':');
    Json attributes = {{"entity", trim(inner.substr(0, colon))}};
    if (colon != std::string_view::npos) {
      attributes["value"] = trim(inner.substr(colon + 1));
    }
    return Json::array({attributes});
  }
  try {
    std::string json(label);
    if (json.find('"') == std::string::npos) {
      RE2::GlobalReplace(&json, "[“”]", "\"");
    }
    return label.starts_with('{') ? Json::array({parse_json(json)}) : parse_json(json);
  } catch (const InputError& error) {
    refuse_record("in the label " + printable(label) + ", " + error.what());
  }
}

std::string as_text(const Json& attributes, const char* key) {
  return attributes[key].is_number() || attributes[key].is_boolean() ? attributes[key].dump()
                                                                     : text_member(attributes, key);
}

}  // namespace

void RasaExample::add_slot(const Json& attributes, const std::string& words, Offsets offsets) {
  const std::string& entity = text_member(attributes, "entity");
  Slot slot{entity, words, std::nullopt, offsets};
  if (entity.empty() || fold(words).empty()) {
    refuse_record("an entity has no name or no words");
  }
  if (static const RE2 quoted(R"(["'“‘].*["'”’])"); RE2::FullMatch(entity, quoted)) {
    warnings.push_back("the quotes around " + printable(entity) + " are part of the entity's name");
  }
  if (has(attributes, "role")) {
    slot.name += '.' + as_text(attributes, "role");
  }
  if (has(attributes, "value")) {
    slot.raw = std::exchange(slot.value, as_text(attributes, "value"));
  }
  const std::vector<std::string> used = {"entity", "role", "group", "value"};
  for (const auto& [key, value] : attributes.items()) {
    if (std::ranges::count(used, key) == 0) {
      warnings.push_back("the " + printable(key) + " of " + quote(words) + " is not used" +
                         suggestion(key, used));
    }
  }
  slots.push_back(std::move(slot));
  labels.push_back({entity, has(attributes, "group") ? as_text(attributes, "group") : ""});
}

RasaExample RasaExample::read(std::string_view marked) {
  static const RE2 up_to_label(R"((?s)(.*?)\[([^\[\]]+)\](\([^)]+\)|\{[^}]+\}|\[\s*\{.*?\}\s*\]))");
  static const RE2 broken_label(R"(\[.*\]\s*[({（])");
  check_length(marked);
  RasaExample example;
  for (std::string_view before, within, label;
       RE2::Consume(&marked, up_to_label, &before, &within, &label);) {
    example.text += before;
    const std::string words(trim(within));
    const int start = count_code_points(example.text) +
                      count_code_points(within.substr(0, skip_white_space(within, 0)));
    for (const Json& attributes : attributes_of(label)) {
      example.add_slot(attributes, words, {start, start + count_code_points(words)});
    }
    example.text += within;
  }
  example.text += marked;
  if (RE2::PartialMatch(example.text, broken_label)) {
    example.warnings.emplace_back("what looks like a broken [words](entity) is read as plain text");
  }
  return example;
}

}  // namespace espalier
