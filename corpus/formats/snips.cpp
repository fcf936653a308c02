#include "corpus/formats/snips.h"

#include <fmt/format.h>
#include <set>

#include "corpus/builtin_entities.h"
#include "corpus/formats/follower.h"
#include "io/json.h"
#include "io/quoting.h"

namespace espalier {
namespace {

using Type = Json::value_t;
using enum Problem::Severity;

class DataSet {
 public:
  DataSet(const LineReader& lines, Corpus& corpus) : lines_(lines), corpus_(corpus) {}

  void read(const Line& document) {
    read_language(document);
    for (const auto& [name, entity] : parts_under(document, "entities")) {
      corpus_.attempt(lines_.place(entity.number), error, [&] { read_entity(name, entity); });
    }
    const std::vector<JsonPart> intents = parts_under(document, "intents");
    if (intents.empty()) {
      throw Error(lines_.name() + R"( has no "intents", as a Snips data set must)");
    }
    for (const auto& [name, intent] : intents) {
      const std::vector<JsonPart> utterances = parts_under(intent, "utterances");
      if (utterances.empty()) {
        corpus_.warn(lines_.place(intent.number),
                     fmt::format("left out: the intent {} has no utterances", quote(name)));
      }
      for (const JsonPart& utterance : utterances) {
        const std::string place = lines_.place(utterance.line.number);
        corpus_.add(place,
                    [&] { return read_utterance(parse_object(utterance.line.text), name, place); });
      }
    }
  }

 private:
  void read_language(const Line& document) {
    for (const JsonPart& part : parts_of(document, lines_.name())) {
      if (part.key == "language" && part.line.text.starts_with('"')) {
        language_ = parse_json(part.line.text);
        corpus_.declare_language(language_, lines_.place(part.line.number));
      }
    }
  }

  std::vector<JsonPart> parts_under(const Line& object, std::string_view key) const {
    std::vector<JsonPart> all;
    for (const JsonPart& part : parts_of(object, lines_.name())) {
      if (part.key == key) {
        std::ranges::move(parts_of(part.line, lines_.name()), std::back_inserter(all));
      }
    }
    return all;
  }

  void read_entity(const std::string& name, const Line& written) {
    const Json settings = parse_object(written.text);
    const auto flag = [&](const char* key) {
      return !has(settings, key) || member(settings, key, Type::boolean) == true;
    };
    if (name.empty()) {
      refuse_record("the name of an entity is empty");
    }
    Entity& entity = corpus_.entities.by_name[name];
    entity.open = flag("automatically_extensible");
    const bool with_synonyms = flag("use_synonyms");
    if (has(settings, "matching_strictness") && settings["matching_strictness"] < 1) {
      corpus_.warn(
          lines_.place(written.number),
          fmt::format("the matching_strictness of {} is not used: a value matches only whole",
                      quote(name)));
    }
    for (const JsonPart& part : parts_under(written, "data")) {
      const std::string place = lines_.place(part.line.number);
      corpus_.attempt(place, warning, [&] {
        const Json entry = parse_object(part.line.text);
        const std::string& value = text_member(entry, "value");
        entity.glossary.add(value, value);
        if (!with_synonyms || !has(entry, "synonyms")) {
          return;
        }
        for (const Json& synonym : member(entry, "synonyms", Type::array)) {
          const std::string words =
              synonym.is_string() ? synonym.get<std::string>() : print_json(synonym);
          corpus_.attempt(place, warning, [&] { entity.glossary.add(words, value); });
        }
      });
    }
  }

  Record read_utterance(const Json& utterance, const std::string& name, const std::string& place) {
    const Json& chunks = member(utterance, "data", Type::array);
    Record record;
    for (const Json& chunk : chunks) {
      record.input += text_member(chunk, "text");
    }
    Intent intent{name};
    Follower follower(record.input);
    for (const Json& chunk : chunks) {
      const std::size_t start = follower.next_word();
      follower.pass(text_member(chunk, "text"));
      if (!has(chunk, "entity") && !has(chunk, "slot_name")) {
        continue;
      }
      std::optional<Slot> slot = follower.slot_from(start, text_member(chunk, "slot_name"));
      if (!slot) {
        refuse_record("a slot has no words");
      }
      tie(name, slot->name, text_member(chunk, "entity"), place);
      intent.slots.push_back(std::move(*slot));
    }
    record.frame.append(only_domain, std::move(intent));
    return record;
  }

  void tie(const std::string& intent, const std::string& slot, const std::string& entity,
           const std::string& place) {
    Entities& entities = corpus_.entities;
    if (intent.empty() || entity.empty()) {
      refuse_record("the name of an intent or an entity is empty");
    }
    const std::string& known = entities.of_slot.try_emplace({intent, slot}, entity).first->second;
    if (known != entity) {
      refuse_record(fmt::format("the slot {} has the entity {} here, and {} before", quote(slot),
                                quote(entity), quote(known)));
    }
    if (const auto type = type_of_snips_entity(entity); type && typed_.insert(entity).second) {
      give_type(entity, *type, language_, place, corpus_);
    }
    if (entities.by_name.try_emplace(entity).second && !entity.starts_with("snips/")) {
      corpus_.warn(
          place, fmt::format("the entity {} is not declared, so it takes any span", quote(entity)));
    }
  }

  const LineReader& lines_;
  Corpus& corpus_;
  std::string language_ = corpus_.entities.language;
  /// The built-in entities that have been met.
  std::set<std::string> typed_;
};

}  // namespace

void read_snips(LineReader& lines, Corpus& corpus) {
  DataSet(lines, corpus).read(lines.rest());
}

}  // namespace espalier
