#include "records/value_json.h"

#include <cmath>

#include "io/json_keys.h"
#include "ontology/value_types.h"
#include "values/now.h"

namespace espalier {
namespace {

const char* amount_key(ValueType type) {
  return type == ValueType::duration ? "seconds" : "value";
}

/// The place of the member `key` among `names`.
int index_among(const auto& names, const Json& object, const char* key) {
  const auto found = std::ranges::find(names, text_member(object, key));
  if (found == names.end()) {
    refuse_record(
        fmt::format("{} must be one of {}", quote(key), join({names.begin(), names.end()}, ", ")));
  }
  return static_cast<int>(found - names.begin());
}

Now moment_at(const Json& object, const char* key) {
  const std::optional<Now> moment = Now::read(text_member(object, key));
  if (!moment) {
    refuse_record(quote(key) + " must be in ISO 8601, such as 2026-12-27T09:30:00");
  }
  return *moment;
}

TimeRange read_range(const Json& json) {
  if (moment_at(json, "start").instant() >= moment_at(json, "end").instant()) {
    refuse_record(R"("end" must be after "start")");
  }
  return {json["start"], json["end"], static_cast<Grain>(index_among(grain_names, json, "grain"))};
}

void write_range(const TimeRange& range, JsonWriter& json) {
  json.key("start").string(range.start);
  json.key("end").string(range.end);
  json.key("grain").string(name_of(range.grain));
}

bool is_whole(double amount) {
  return amount == std::floor(amount) && std::abs(amount) < 0x1p53;
}

ListEntry read_entry(const Json& json) {
  if (!json.is_object()) {
    return {string_in(json)};
  }
  ListEntry entry;
  read_keys(json,
            {{"value", [&](const Json& value) { entry.value = string_in(value); }},
             {"synonyms", [&](const Json& all) { entry.synonyms = each_of(all, string_in); }}});
  if (!has(json, "value")) {
    throw Error(R"(an entry has no "value")");
  }
  return entry;
}

}  // namespace

Resolved read_resolved(const Json& json) try {
  Resolved resolved{read_as(static_cast<ValueType>(index_among(type_names, json, "type")))};
  if (has(json, "relation")) {
    resolved.relation = static_cast<Relation>(index_among(relation_names, json, "relation"));
  }
  resolved.unit = has(json, "unit") ? text_member(json, "unit") : "";
  resolved.recurrence = has(json, "recurrence") ? text_member(json, "recurrence") : "";
  if (resolved.type == ValueType::digits) {
    resolved.digits = text_member(json, "value");
    return resolved;
  }
  if (resolved.type != ValueType::time) {
    const char* key = amount_key(resolved.type);
    if (!has(json, key) || !json[key].is_number()) {
      refuse_record(quote(key) + " must be a number");
    }
    resolved.value = json[key];
    return resolved;
  }
  resolved.time = read_range(json);
  if (has(json, "others")) {
    std::ranges::transform(member(json, "others", Json::value_t::array),
                           std::back_inserter(resolved.others), read_range);
  }
  if (has(json, "now")) {
    moment_at(json, "now");
    resolved.now = json["now"];
  }
  return resolved;
} catch (const InputError& error) {
  refuse_record(fmt::format(R"(in "resolved", {})", error.what()));
}

Json write_amount(double amount) {
  return is_whole(amount) ? Json(static_cast<std::int64_t>(amount)) : Json(amount);
}

void write_resolved(const Resolved& resolved, JsonWriter& json) {
  json.object([&] {
    json.key("type").string(name_of(resolved.type));
    if (resolved.type == ValueType::time) {
      write_range(resolved.time, json);
    } else if (resolved.type == ValueType::digits) {
      json.key("value").string(resolved.digits);
    } else if (is_whole(resolved.value)) {
      json.key(amount_key(resolved.type)).integer(static_cast<std::int64_t>(resolved.value));
    } else {
      json.key(amount_key(resolved.type)).value(resolved.value);
    }
    if (!resolved.unit.empty()) {
      json.key("unit").string(resolved.unit);
    }
    if (resolved.relation) {
      json.key("relation").string(name_of(*resolved.relation));
    }
    if (!resolved.recurrence.empty()) {
      json.key("recurrence").string(resolved.recurrence);
    }
    if (!resolved.others.empty()) {
      json.key("others").objects(resolved.others, write_range);
    }
    if (!resolved.now.empty()) {
      json.key("now").string(resolved.now);
    }
  });
}

std::vector<ValueList> read_lists(const Json& json) {
  expect(json.is_object(), json, "an object");
  std::vector<ValueList> lists;
  for (const auto& item : json.items()) {
    within_key(item.key(),
               [&] { lists.push_back({item.key(), each_of(item.value(), read_entry)}); });
  }
  return lists;
}

Json write_lists(const std::vector<ValueList>& lists) {
  Json json = Json::object();
  for (const ValueList& list : lists) {
    Json& entries = json[list.name] = Json::array();
    for (const auto& [value, synonyms] : list.entries) {
      entries.push_back(synonyms.empty() ? Json(value)
                                         : Json{{"value", value}, {"synonyms", synonyms}});
    }
  }
  return json;
}

std::vector<std::string> read_filters(const Json& json) {
  std::vector<std::string> names = each_of(json, string_in);
  // To RequestOptions an empty list is no filter at all, which is the opposite of what it says.
  if (names.empty()) {
    throw Error("the list is empty, so nothing would be allowed");
  }
  return names;
}

std::string read_now(const Json& json) {
  std::string text = string_in(json);
  Now::parse(text);
  return text;
}

}  // namespace espalier
