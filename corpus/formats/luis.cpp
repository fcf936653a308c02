#include "corpus/formats/readers.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include "corpus/builtin_entities.h"
#include "corpus/formats/follower.h"
#include "corpus/formats/foreign_pattern.h"
#include "grammar/each_slot.h"
#include "io/quoting.h"
#include "io/unicode.h"
#include "ontology/value_types.h"
#include "text/utterance.h"

namespace espalier {
namespace {

/// The words of a label, whose positions count UTF-16 units and include the last.
Slot labelled_words(const Json& label, const std::string& text) {
  const auto position = [&](const char* key) {
    if (!has(label, key) || !label[key].is_number_unsigned()) {
      refuse_record(quote(key) + " must be a whole number, from 0 up");
    }
    return label[key].get<std::size_t>();
  };
  const std::size_t first = position("startPos");
  const std::size_t last = position("endPos");
  Offsets offsets;
  std::size_t units = 0;
  for (std::size_t at = 0; at < text.size();) {
    offsets.start += units < first ? 1 : 0;
    offsets.end += units <= last ? 1 : 0;
    units += next_code_point(text, at) > 0xFFFF ? 2 : 1;
  }
  std::optional<Slot> slot = last < units ? trimmed_slot(text, offsets) : std::nullopt;
  if (!slot) {
    refuse_record(fmt::format(
        R"(the label from {} to {} holds no words of the text; "endPos" is its last character)",
        first, last));
  }
  return *std::move(slot);
}

class LuisApp {
 public:
  LuisApp(const LineReader& lines, Agent& agent, Corpus& corpus)
      : lines_(lines), agent_(agent), corpus_(corpus), first_row_(corpus.records.size()) {}

  void read(const Line& document) {
    document_ = document;
    if (const auto version = text_under(document, "luis_schema_version", lines_.name());
        version && version->text.starts_with("1.")) {
      throw Error(lines_.name() +
                  " has LUIS's schema 1, whose labels count tokens; only later ones can be read");
    }
    if (const std::optional<Line> culture = text_under(document, "culture", lines_.name())) {
      corpus_.declare_language(culture->text, lines_.place(culture->number));
    }
    each("closedLists", &LuisApp::read_list);
    each("regex_entities", &LuisApp::read_regex);
    each("prebuiltEntities", &LuisApp::read_prebuilt);
    each("entities", &LuisApp::read_learnt);
    each("composites", &LuisApp::read_composite);
    each(trim(document.text).starts_with('[') ? "" : "utterances", &LuisApp::read_utterance);
    each("LabeledTestSetUtterances", &LuisApp::read_utterance);
    each("patterns", &LuisApp::read_pattern);
    each("intents", &LuisApp::check_intent);
    label_matches();
  }

 private:
  void each(const std::string& key, void (LuisApp::*step)(const Json&, const std::string&)) {
    for (const JsonPart& part : key.empty() ? parts_of(document_, lines_.name())
                                            : parts_under(document_, key, lines_.name())) {
      const std::string place = lines_.place(part.line.number);
      corpus_.attempt(place, [&] { (this->*step)(parse_object(part.line.text), place); });
    }
  }

  void read_list(const Json& list, const std::string& place) {
    Entity& entity = agent_.declare_entity(text_member(list, "name"));
    entity.open = false;
    for (const Json& entry : list_member(list, "subLists")) {
      agent_.add_entry(entity, text_member(entry, "canonicalForm"), list_member(entry, "list"),
                       place);
    }
    matched_.emplace_back(list["name"], place);
  }

  void read_regex(const Json& regex, const std::string& place) {
    add_foreign_pattern(text_member(regex, "regexPattern"),
                        agent_.declare_entity(text_member(regex, "name")), place, corpus_);
    matched_.emplace_back(regex["name"], place);
  }

  void read_prebuilt(const Json& entity, const std::string& place) {
    prebuilt_.emplace(text_member(entity, "name"), place);
  }

  /// A machine-learnt entity takes the list or type that it requires. With subentities it is a
  /// group, which has the names of any parents before its own.
  void declare_learnt(const Json& entity, const std::string& path) {
    for (const Json& feature : list_member(entity, "features")) {
      if (is_true(feature, "isRequired") && has(feature, "modelName")) {
        required_[path] = text_member(feature, "modelName");
      }
    }
    if (has(entity, "instanceOf")) {
      required_[path] = text_member(entity, "instanceOf");
    }
    for (const Json& child : list_member(entity, "children")) {
      // The older hierarchical entities have only names here, and no parts.
      if (child.is_object()) {
        const std::string own = path + '.' + text_member(child, "name");
        declare_learnt(child, own);
        groups_[path].insert(text_member(child, "name"));
        if (groups_.contains(own)) {
          groups_[path].insert(groups_[own].begin(), groups_[own].end());
        }
      }
    }
  }

  void read_learnt(const Json& entity, const std::string& /*place*/) {
    declare_learnt(entity, text_member(entity, "name"));
  }

  /// Its parts are entities in their own right.
  void read_composite(const Json& composite, const std::string& /*place*/) {
    const std::string& name = text_member(composite, "name");
    for (const Json& child : list_member(composite, "children")) {
      const std::string part =
          child.is_string() ? child.get<std::string>() : text_member(child, "name");
      groups_[name].insert(part);
      composites_of_[part][name] = part;
    }
    composites_.insert(name);
  }

  /// A slot is named as its entity is, before any role.
  void tie(const std::string& intent, const std::string& slot, std::string name,
           const std::string& place) {
    if (required_.contains(name) && !groups_.contains(name)) {
      name = required_.at(name);
    }
    const std::string entity = prebuilt_.contains(name) ? "builtin." + name : name;
    agent_.declare_entity(entity);
    agent_.declare_slot(intent, slot, entity, place);
  }

  /// Before schema 7, the labels of a group's parts stand beside its own.
  Json with_parts_within(Json labels, const std::string& parent, const std::string& text) const {
    std::vector<bool> is_part(labels.size());
    for (std::size_t outer = 0; outer < labels.size(); ++outer) {
      const auto group = groups_.find(parent + text_member(labels[outer], "entity"));
      for (std::size_t inner = 0;
           group != groups_.end() && !is_part[outer] && inner < labels.size(); ++inner) {
        const Offsets whole = labelled_words(labels[outer], text).offsets.value_or(Offsets{});
        const Offsets part = labelled_words(labels[inner], text).offsets.value_or(Offsets{});
        if (inner != outer && !is_part[inner] && whole.start <= part.start &&
            part.end <= whole.end && group->second.contains(text_member(labels[inner], "entity"))) {
          labels[outer]["children"] = list_member(labels[outer], "children");
          labels[outer]["children"].push_back(labels[inner]);
          is_part[inner] = true;
        }
      }
    }
    Json rest = Json::array();
    for (std::size_t place = 0; place < labels.size(); ++place) {
      if (!is_part[place]) {
        rest.push_back(std::move(labels[place]));
      }
    }
    return rest;
  }

  /// `parent` is what the names of the labels' entities begin with.
  void add_labels(const Json& labels, const std::string& parent, const std::string& text,
                  const std::string& place, Intent& intent) {
    for (const Json& label : with_parts_within(labels, parent, text)) {
      const std::string& name = text_member(label, "entity");
      const std::string role = has(label, "role") ? text_member(label, "role") : "";
      Slot slot = labelled_words(label, text);
      slot.name = role.empty() ? name : fmt::format("{}.{}", name, role);
      const std::string path = parent + name;
      tie(intent.name, slot.name, path, place);
      if (const Json& parts = list_member(label, "children");
          groups_.contains(path) || !parts.empty()) {
        slot.child = Intent{path};
        add_labels(parts, composites_.contains(path) ? "" : path + '.', text, place, *slot.child);
      }
      intent.slots.push_back(std::move(slot));
    }
    std::ranges::stable_sort(
        intent.slots, {}, [](const Slot& slot) { return slot.offsets.value_or(Offsets{}).start; });
  }

  void read_utterance(const Json& utterance, const std::string& place) {
    const std::string& intent = text_member(utterance, "intent");
    used_intents_.insert(intent);
    corpus_.add(place, [&] {
      Record row{text_member(utterance, "text")};
      check_length(row.input);
      if (intent != "None") {
        row.frame.append(only_domain, {intent});
        add_labels(list_member(utterance, "entities"), "", row.input, place,
                   row.frame.domains.front().intents.front());
      }
      return row;
    });
  }

  /// LUIS writes optional and alternative words as templates do.
  void read_pattern(const Json& pattern, const std::string& place) {
    static const RE2 next(R"((?s)([^{]*)\{([^{}:]+)((?::[^{}:]+)*)\})");
    static const RE2 plain_mark("[<>;]");
    const std::string& intent = text_member(pattern, "intent");
    std::string escaped = text_member(pattern, "pattern");
    RE2::GlobalReplace(&escaped, plain_mark, R"(\\\0)");
    std::string_view rest = escaped;
    std::string text;
    for (std::string before, entity, roles; RE2::Consume(&rest, next, &before, &entity, &roles);) {
      std::ranges::replace(roles, ':', '.');
      const std::string slot = entity + roles;
      if (!corpus_.entities.of_slot.contains({intent, slot})) {
        tie(intent, slot, entity, place);
      }
      text += intent == "None" ? before + entity : fmt::format("{}{{{}}}", before, slot);
    }
    agent_.add_template(intent == "None" ? "" : intent, text.append(rest));
    used_intents_.insert(intent);
  }

  void check_intent(const Json& intent, const std::string& place) {
    if (const std::string& name = text_member(intent, "name");
        name != "None" && !used_intents_.contains(name)) {
      corpus_.warn(place, fmt::format("left out: the intent {} has no utterances", quote(name)));
    }
  }

  /// LUIS finds lists, patterns and prebuilt entities by itself, so its exports do not label them.
  void label_matches() {
    std::vector<Record*> rows;
    for (Record& row : std::span(corpus_.records).subspan(first_row_)) {
      if (!row.frame.empty()) {
        rows.push_back(&row);
      }
    }
    for (const auto& [name, place] : matched_) {
      note_labels(
          name, label_mentions(name, corpus_.entities.by_name.at(name), rows, composites_of_[name]),
          rows, place);
    }
    // The longer kinds of value go first, so that the 5 of "5 pm" is no number.
    for (const char* name :
         {"datetimeV2", "phonenumber", "percentage", "ordinalV2", "ordinal", "number"}) {
      const ValueType type =
          type_of_builtin_entity(std::string("builtin.") + name).value_or(ValueType::number);
      if (prebuilt_.contains(name) && has_type(corpus_.entities.language, type)) {
        note_labels(
            name, label_mentions(name, type, corpus_.entities.language, rows, composites_of_[name]),
            rows, prebuilt_.at(name));
      }
    }
    for (const auto& [name, place] : prebuilt_) {
      if (!corpus_.entities.by_name.contains("builtin." + name)) {
        corpus_.warn(place, fmt::format("left out: no utterance labels the prebuilt entity {}",
                                        quote(name)));
      }
    }
  }

  void note_labels(const std::string& name, int count, std::span<Record* const> rows,
                   const std::string& place) {
    for (const Record* row : rows) {
      for_each_slot(row->frame, [&](const Domain&, const Intent& intent, const Slot& slot) {
        if (slot.name == name && !corpus_.entities.of_slot.contains({intent.name, name})) {
          tie(intent.name, name, name, place);
        }
      });
    }
    corpus_.note(
        place,
        fmt::format("LUIS finds the entity {} by itself, so {} of its mentions have been labelled",
                    quote(name), count));
  }

  const LineReader& lines_;
  Agent& agent_;
  Corpus& corpus_;
  std::size_t first_row_;
  Line document_;
  /// The names of list and regex entities, and of prebuilt ones, with their places.
  std::vector<std::pair<std::string, std::string>> matched_;
  std::map<std::string, std::string> prebuilt_;
  /// Of each entity that has parts, the names under which those are labelled, at any depth.
  std::map<std::string, std::set<std::string>> groups_;
  std::set<std::string> composites_;
  /// By the name of a part.
  std::map<std::string, PartsOf> composites_of_;
  /// The entity that a machine-learnt one must be.
  std::map<std::string, std::string> required_;
  std::set<std::string> used_intents_;
};

}  // namespace

void read_luis(LineReader& lines, const ReaderContext& context) {
  LuisApp(lines, context.agent, context.corpus).read(lines.rest());
}

}  // namespace espalier
