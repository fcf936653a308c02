#include "corpus/record_json.h"

#include <array>
#include <charconv>
#include <cmath>
#include <format>
#include <limits>

#include "ontology/limits.h"
#include "ontology/names.h"

namespace espalier {
namespace {

using Type = Json::value_t;

[[noreturn]] void refuse(const std::string& cause) {
  throw InputError("invalid_record", cause);
}

bool has(const Json& object, const char* key) {
  return object.contains(key) && !object[key].is_null();
}

int read_offset(const Json& slot, const char* key) {
  // Data frames write 7 as 7.0 in a column that has gaps.
  const double offset = has(slot, key) && slot[key].is_number() ? slot[key].get<double>() : -1;
  if (offset < 0 || offset > std::numeric_limits<int>::max() || offset != std::floor(offset)) {
    refuse(R"("start" and "end" must both be whole numbers, from 0 up)");
  }
  return static_cast<int>(offset);
}

Intent read_intent(const Json& json) {
  Intent intent{text_member(json, "intent")};
  std::ranges::transform(member(json, "slots", Type::array), std::back_inserter(intent.slots),
                         read_slot);
  if (has(json, "missing")) {
    for (const Json& name : member(json, "missing", Type::array)) {
      if (!name.is_string()) {
        refuse(R"("missing" must hold the names of slots)");
      }
      intent.missing.push_back(name);
    }
  }
  intent.confidence = read_confidence(json);
  return intent;
}

Json write_slot(const Slot& slot) {
  Json json;
  json["name"] = slot.name;
  json["value"] = slot.value;
  if (slot.raw) {
    json["raw"] = *slot.raw;
  }
  if (slot.offsets) {
    json["start"] = slot.offsets->start;
    json["end"] = slot.offsets->end;
  }
  return json;
}

Json write_intent(const Intent& intent) {
  Json json;
  json["intent"] = intent.name;
  if (intent.confidence) {
    json["confidence"] = write_confidence(*intent.confidence);
  }
  std::ranges::transform(intent.slots, std::back_inserter(json["slots"] = Json::array()),
                         write_slot);
  if (!intent.missing.empty()) {
    json["missing"] = intent.missing;
  }
  return json;
}

}  // namespace

Json parse_object(std::string_view line) {
  // Copying recurses, and adding a key searches those before it.
  std::array<int, limits::json_depth + 2> keys = {};
  const auto enforce_limits = [&keys](int depth, Json::parse_event_t event, const Json&) {
    if (depth > limits::json_depth) {
      throw InputError("invalid_json", std::format("the JSON nests deeper than the limit of {}",
                                                   limits::json_depth));
    }
    if (event == Json::parse_event_t::object_start) {
      keys[depth + 1] = 0;
    } else if (event == Json::parse_event_t::key && ++keys[depth] > limits::json_keys) {
      throw InputError("invalid_json", std::format("an object has more keys than the limit of {}",
                                                   limits::json_keys));
    }
    return true;
  };
  Json json;
  try {
    json = Json::parse(line, enforce_limits);
  } catch (const Json::parse_error& error) {
    const bool cut = error.byte > line.size();
    throw InputError("invalid_json", cut ? "the JSON is cut short"
                                         : std::format("this is not JSON at byte {}", error.byte));
  } catch (const Json::out_of_range&) {
    throw InputError("invalid_json", "the JSON holds a number that is too large");
  }
  if (!json.is_object()) {
    refuse(std::format("expected a JSON object, not {}", json.type_name()));
  }
  return json;
}

bool is_object_with(std::string_view line, const char* key) {
  try {
    return parse_object(line).contains(key);
  } catch (const InputError&) {
    return false;
  }
}

const Json& member(const Json& object, const char* key, Type type) {
  if (!object.is_object()) {
    refuse(
        std::format("expected an object with the key {}, not {}", quote(key), object.type_name()));
  }
  const auto found = object.find(key);
  if (found == object.end()) {
    std::vector<std::string> keys;
    for (const auto& item : object.items()) {
      keys.push_back(item.key());
    }
    refuse(std::format("the key {} is missing; found {}", quote(key),
                       keys.empty() ? "none" : printable(join(keys, ", "))));
  }
  if (found->type() != type) {
    refuse(std::format("{} must be a JSON {}, not {}", quote(key), Json(type).type_name(),
                       found->type_name()));
  }
  return *found;
}

const std::string& text_member(const Json& object, const char* key) {
  return member(object, key, Type::string).get_ref<const std::string&>();
}

Slot read_slot(const Json& json) {
  Slot slot{text_member(json, "name")};
  const bool numeric = has(json, "value") && json["value"].is_number();
  slot.value = numeric ? json["value"].dump() : text_member(json, "value");
  if (has(json, "raw")) {
    slot.raw = text_member(json, "raw");
  }
  if (has(json, "start") || has(json, "end")) {
    slot.offsets = {read_offset(json, "start"), read_offset(json, "end")};
  }
  return slot;
}

Frame read_semantics(const Json& object) {
  Frame frame;
  for (const Json& node : member(object, "semantics", Type::array)) {
    Domain& domain = frame.domains.emplace_back(Domain{text_member(node, "domain")});
    std::ranges::transform(member(node, "intents", Type::array), std::back_inserter(domain.intents),
                           read_intent);
  }
  return frame;
}

Json write_semantics(const Frame& frame) {
  Json semantics = Json::array();
  for (const Domain& domain : frame.domains) {
    Json& node = semantics.emplace_back();
    node["domain"] = domain.name;
    std::ranges::transform(domain.intents, std::back_inserter(node["intents"] = Json::array()),
                           write_intent);
  }
  return semantics;
}

Record read_record(const Json& object) {
  Record record{.input = text_member(object, "input"),
                .frame = read_semantics(object),
                .flat = object.contains("flat") && object["flat"] == true};
  // A parser's output may serve as gold data, which is not in doubt.
  for (Domain& domain : record.frame.domains) {
    for (Intent& intent : domain.intents) {
      intent.confidence.reset();
    }
  }
  return record;
}

Json write_record(const Record& record) {
  Json json = {{"input", record.input}, {"semantics", write_semantics(record.frame)}};
  if (record.flat) {
    json["flat"] = true;
  }
  return json;
}

std::optional<double> read_confidence(const Json& object) {
  const auto found = object.find("confidence");
  const bool probability =
      found != object.end() && found->is_number() && *found >= 0 && *found <= 1;
  return probability ? std::optional(found->get<double>()) : std::nullopt;
}

Json write_confidence(double confidence) {
  std::array<char, 16> digits{};
  const char* const end =
      std::to_chars(digits.begin(), digits.end(), confidence, std::chars_format::scientific, 3).ptr;
  std::from_chars(digits.begin(), end, confidence);
  return confidence;
}

std::string print_json(const Json& json) {
  return printable(json.dump(-1, ' ', false, Json::error_handler_t::replace));
}

}  // namespace espalier
