#include "records/record_json.h"

#include <array>
#include <cmath>
#include <limits>

#include "grammar/each_slot.h"
#include "grammar/tree_path.h"
#include "io/json_keys.h"
#include "io/limits.h"
#include "io/unicode.h"
#include "ontology/value_types.h"
#include "records/options_json.h"
#include "records/value_json.h"

namespace espalier {
namespace {

using Type = Json::value_t;

int read_offset(const Json& slot, const char* key) {
  // Data frames write 7 as 7.0 in a column that has gaps.
  const double offset = has(slot, key) && slot[key].is_number() ? slot[key].get<double>() : -1;
  if (offset < 0 || offset > std::numeric_limits<int>::max() || offset != std::floor(offset)) {
    refuse_record(R"("start" and "end" must both be whole numbers, from 0 up)");
  }
  return static_cast<int>(offset);
}

/// What to do with a slot's `resolved` or `candidates` that is not even meant as ours. Labelled
/// data may have keys of those names for purposes of its own.
enum class ForeignKeys { refuse, pass_over };

bool names_a_type(const Json& resolved) {
  return has(resolved, "type") && resolved["type"].is_string() &&
         type_named(resolved["type"].get<std::string>());
}

void read_meanings(const Json& json, ForeignKeys foreign, Slot& slot) {
  const bool all = foreign == ForeignKeys::refuse;
  if (has(json, "resolved") && (all || names_a_type(json["resolved"]))) {
    slot.resolved = read_resolved(member(json, "resolved", Type::object));
  }
  if (has(json, "match") && json["match"] == name_of(SlotMatch::similar)) {
    slot.match = SlotMatch::similar;
  }
  if (has(json, "candidates")) {
    const Json& given = json["candidates"];
    if (given.is_array() && std::ranges::all_of(given, &Json::is_string)) {
      slot.candidates = given;
    } else if (all) {
      refuse_record(R"("candidates" must be an array of a list's values)");
    }
  }
}

class FrameReader {
 public:
  FrameReader(std::vector<Violation>& faults, ForeignKeys foreign)
      : faults_(faults), foreign_(foreign) {}

  Frame read(const Json& object) {
    Frame frame;
    each(object, "semantics", [&](const Json& json) { read(json, frame.domains.emplace_back()); });
    return frame;
  }

 private:
  void read(const Json& json, Domain& domain) {
    domain.name = text_member(json, "domain");
    each(json, "intents", [&](const Json& child) { read(child, domain.intents.emplace_back()); });
  }

  void read(const Json& json, Intent& intent) {
    intent.name = text_member(json, "intent");
    intent.confidence = read_confidence(json);
    each(json, "slots", [&](const Json& child) {
      Slot& slot = intent.slots.emplace_back();
      slot.name = text_member(child, "name");
      slot = read_slot(child);
      slot.confidence = read_confidence(child);
      read_meanings(child, foreign_, slot);
      if (has(child, "child")) {
        const Json& held = member(child, "child", Type::object);
        slot.child = Intent();
        path_.push("child");
        attempt([&] { read(held, *slot.child); });
        path_.pop();
      }
    });
    if (has(json, "missing")) {
      each(json, "missing", [&](const Json& name) {
        std::string& missing = intent.missing.emplace_back();
        if (!name.is_string()) {
          refuse_record(R"("missing" must hold the names of slots)");
        }
        missing = name;
      });
    }
  }

  void each(const Json& parent, const char* key, const auto& read_child) {
    path_.push(key);
    attempt([&] {
      for (const Json& child : member(parent, key, Type::array)) {
        path_.advance();
        attempt([&] { read_child(child); });
      }
    });
    path_.pop();
  }

  void attempt(const auto& step) {
    try {
      // More faults than a frame may have values would only repeat themselves.
      if (faults_.size() <= Limits::values_per_frame) {
        step();
      }
    } catch (const InputError& error) {
      faults_.push_back({error.code(), error.what(), path_.print()});
    }
  }

  std::vector<Violation>& faults_;
  ForeignKeys foreign_;
  TreePath path_;
};

void write_intent(const Intent& intent, JsonWriter& json);

void write_slot(const Slot& slot, JsonWriter& json) {
  json.key("name").string(slot.name);
  json.key("value").string(slot.value);
  if (slot.raw) {
    json.key("raw").string(*slot.raw);
  }
  if (slot.offsets) {
    json.key("start").integer(slot.offsets->start);
    json.key("end").integer(slot.offsets->end);
  }
  if (slot.resolved) {
    write_resolved(*slot.resolved, json.key("resolved"));
  }
  if (!slot.candidates.empty()) {
    json.key("candidates").strings(slot.candidates);
  }
  if (slot.match) {
    json.key("match").string(name_of(*slot.match));
  }
  if (slot.confidence) {
    json.key("confidence").probability(*slot.confidence);
  }
  if (slot.child) {
    json.key("child").object([&] { write_intent(*slot.child, json); });
  }
}

void write_intent(const Intent& intent, JsonWriter& json) {
  json.key("intent").string(intent.name);
  json.key("slots").objects(intent.slots, write_slot);
  if (!intent.missing.empty()) {
    json.key("missing").strings(intent.missing);
  }
  // Last, because llama.cpp takes the keys that a schema requires before any other.
  if (intent.confidence) {
    json.key("confidence").probability(*intent.confidence);
  }
}

void write_domain(const Domain& domain, JsonWriter& json) {
  json.key("domain").string(domain.name);
  json.key("intents").objects(domain.intents, write_intent);
}

/// Gives `record` the `lists`, `only` and `now` among the `options` of `object`.
void read_row_options(const Json& object, Record& record) try {
  // Other data has a key of this name too, with other things under it. A table's cell has text.
  Json options = object.value("options", Json());
  if (options.is_string() && trim(options.get_ref<const std::string&>()).starts_with('{')) {
    options = parse_json(options.get<std::string>());
  }
  if (has(options, "lists")) {
    within_key("lists", [&] { record.lists = read_lists(options["lists"]); });
  }
  if (has(options, "only")) {
    within_key("only", [&] { record.only = read_filters(options["only"]); });
  }
  if (has(options, "now") && options["now"].is_string()) {
    within_key("now", [&] { record.now = read_now(options["now"]); });
  }
} catch (const Error& error) {
  throw unusable_options(error);
}

}  // namespace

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

Frame read_semantics(const Json& object, std::vector<Violation>& faults) {
  return FrameReader(faults, ForeignKeys::refuse).read(object);
}

Frame read_semantics(const Json& object) {
  std::vector<Violation> faults;
  Frame frame = FrameReader(faults, ForeignKeys::pass_over).read(object);
  if (!faults.empty()) {
    const auto& [code, message, path, meant] = faults.front();
    throw InputError(code, path == "semantics" ? message : path + ": " + message);
  }
  return frame;
}

void write_semantics(const Frame& frame, JsonWriter& json) {
  json.objects(frame.domains, write_domain);
}

Json write_semantics(const Frame& frame) {
  JsonWriter json;
  write_semantics(frame, json);
  return Json::parse(std::move(json).take());
}

Record read_record(const Json& object) {
  Record record{.input = text_member(object, "input"),
                .frame = read_semantics(object),
                .flat = is_true(object, "flat"),
                .split = read_split(object)};
  read_row_options(object, record);
  if (const auto kind = object.find("kind"); kind != object.end() && kind->is_string()) {
    record.kind = *kind;
  }
  // A parser's output may serve as gold data, which is not in doubt.
  for_each_intent(record.frame, [](const Domain&, Intent& intent) {
    intent.confidence.reset();
    for (Slot& slot : intent.slots) {
      slot.confidence.reset();
    }
  });
  return record;
}

Json write_record(const Record& record) {
  Json json = {{"input", record.input}, {"semantics", write_semantics(record.frame)}};
  if (!record.lists.empty()) {
    json["options"]["lists"] = write_lists(record.lists);
  }
  if (record.now) {
    json["options"]["now"] = *record.now;
  }
  if (!record.only.empty()) {
    json["options"]["only"] = record.only;
  }
  if (!record.kind.empty()) {
    json["kind"] = record.kind;
  }
  if (record.flat) {
    json["flat"] = true;
  }
  if (record.split) {
    json["partition"] = name_of(*record.split);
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
  JsonWriter json;
  json.probability(confidence);
  return Json::parse(std::move(json).take());
}

const char* name_of(SlotMatch match) {
  return std::array{"list", "pattern", "type", "span", "similar", "child"}[static_cast<int>(match)];
}

const char* name_of(Split split) {
  return std::array{"train", "dev", "test"}[static_cast<int>(split)];
}

std::optional<Split> split_named(std::string_view name) {
  for (const Split split : {Split::train, Split::dev, Split::test}) {
    if (name == name_of(split)) {
      return split;
    }
  }
  return name == "valid" || name == "validation" ? std::optional(Split::dev) : std::nullopt;
}

std::optional<Split> read_split(const Json& row) {
  const auto found = row.find("partition");
  return found != row.end() && found->is_string() ? split_named(found->get<std::string>())
                                                  : std::nullopt;
}

}  // namespace espalier
