#include "corpus/formats/readers.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include "corpus/folders.h"
#include "corpus/formats/composites.h"
#include "corpus/formats/foreign_pattern.h"
#include "io/limits.h"
#include "io/quoting.h"
#include "io/strings.h"
#include "io/unicode.h"
#include "ontology/narrow.h"

namespace espalier {
namespace {

using Path = std::filesystem::path;

/// ES and CX have different names for most things. This is the text under the first that is there.
std::string text_of_either(const Json& object, const char* of_cx, const char* of_es) {
  const char* key = has(object, of_cx) ? of_cx : of_es;
  return has(object, key) ? text_member(object, key) : "";
}

std::string without_at(const std::string& entity) {
  return entity.substr(entity.starts_with('@') ? 1 : 0);
}

class DialogflowAgent {
 public:
  DialogflowAgent(Agent& agent, Corpus& corpus) : agent_(agent), corpus_(corpus) {}

  void read(const Path& folder) {
    if (exists(folder / "agent.json")) {
      read_file(folder / "agent.json", &DialogflowAgent::read_settings);
    }
    for (const char* entities : {"entities", "entityTypes"}) {
      read_each(folder / entities, &DialogflowAgent::read_entity);
    }
    const std::size_t first_row = corpus_.records.size();
    read_each(folder / "intents", &DialogflowAgent::read_intent);
    composites_.take_apart(std::span(corpus_.records).subspan(first_row), agent_, corpus_);
    for (const auto& [name, file] : unread_) {
      corpus_.warn(file.string(), "left out: no file of an intent or an entity goes with its name");
    }
    if (!other_languages_.empty()) {
      corpus_.warn(
          folder.string(),
          fmt::format("left out: its files in {}. A model has one language; to read "
                      "another than {}, name it as the default in agent.json",
                      join({other_languages_.begin(), other_languages_.end()}, ", "), language_));
    }
  }

 private:
  using Step = void (DialogflowAgent::*)(const Json&, const Path&);

  static Line document_in(const Path& file) { return LineReader(file, Limits::line_bytes).rest(); }

  void read_file(const Path& file, Step step) {
    corpus_.attempt(file.string(),
                    [&] { (this->*step)(parse_object(document_in(file).text), file); });
  }

  /// Each intent or entity has a file of its own, and beside or below that one for each language.
  void read_each(const Path& folder, Step step) {
    static const RE2 in_language(
        R"((?:_usersays_|_entries_|/trainingPhrases/|/entities/|/excludedPhrases/)([\w-]+)\.json$)");
    std::vector<Path> own_files;
    for (const Path& file : is_folder(folder) ? files_in(folder, has_json_name) : own_files) {
      std::string language;
      if (!RE2::PartialMatch(file.lexically_relative(folder).string(), in_language, &language)) {
        own_files.push_back(file);
      } else if (squeeze(language) != language_) {
        other_languages_.insert(language);
      } else if (file.parent_path().filename() != "excludedPhrases") {
        unread_[file.string().substr(0, file.string().rfind(language))] = file;
      }
    }
    for (const Path& file : own_files) {
      read_file(file, step);
    }
  }

  /// Calls `step` for each example or entry of `file` in the agent's language. `es_name` and
  /// `cx_name` say where those are. The earliest exports have them in `file`, under `inline_key`.
  void each_item(const Path& file, const char* es_name, const char* cx_name, const char* inline_key,
                 const std::function<void(const Json&, const std::string&)>& step) {
    const Path folder = file.parent_path();
    const auto of_es =
        unread_.extract(folder / fmt::format("{}_{}_", file.stem().string(), es_name));
    const auto of_cx = unread_.extract(folder / cx_name / "");
    const Path source = of_es ? of_es.mapped() : of_cx ? of_cx.mapped() : file;
    const Line document = document_in(source);
    for (const JsonPart& part :
         of_es ? parts_of(document, source.string(), /*open_objects=*/false)
               : parts_under(document, of_cx ? cx_name : inline_key, source.string())) {
      const std::string place = fmt::format("{}:{}", source.string(), part.line.number);
      corpus_.attempt(place, [&] { step(parse_object(part.line.text), place); });
    }
  }

  void read_settings(const Json& settings, const Path& file) {
    if (const std::string language = text_of_either(settings, "defaultLanguageCode", "language");
        !language.empty()) {
      corpus_.declare_language(language_ = squeeze(language), file.string());
    }
  }

  void read_entity(const Json& written, const Path& file) {
    static const RE2 other_entity(R"((^|\s)@[\w.-]+)");
    const std::string name = text_of_either(written, "displayName", "name");
    Entity& entity = agent_.declare_entity(name);
    entity.open = is_true(written, "automatedExpansion") ||
                  written.value("autoExpansionMode", Json()) == "AUTO_EXPANSION_MODE_DEFAULT";
    const bool of_patterns =
        is_true(written, "isRegexp") || written.value("kind", Json()) == "KIND_REGEXP";
    each_item(file, "entries", "entities", "entries",
              [&](const Json& entry, const std::string& place) {
                const std::string& value = text_member(entry, "value");
                if (of_patterns) {
                  add_pattern(value, entity, place, corpus_);
                } else if (RE2::PartialMatch(value, other_entity)) {
                  composites_.add_entry(name, template_phrases({{value}}), place);
                  entity.open = true;
                } else {
                  agent_.add_entry(entity, value, list_member(entry, "synonyms"), place);
                }
              });
  }

  void declare_parameters(const std::string& intent, const Json& parameters, const Path& file) {
    for (const Json& parameter : parameters) {
      // One without an entity is filled from a context, and not from what is said.
      if (const std::string entity = text_of_either(parameter, "entityType", "dataType");
          !entity.empty()) {
        const std::string& name =
            text_member(parameter, has(parameter, "dataType") ? "name" : "id");
        agent_.declare_slot(intent, name, without_at(entity), file.string());
        SlotSpec& slot = find_or_add(corpus_.entities.declared_slots[intent], name);
        slot.required = is_true(parameter, "required");
        slot.repeated = is_true(parameter, "isList");
      }
    }
  }

  void read_intent(const Json& written, const Path& file) {
    const std::string name = text_of_either(written, "displayName", "name");
    const bool fallback = is_true(written, "fallbackIntent") || is_true(written, "isFallback");
    if (name.empty()) {
      refuse_record("the intent has no name");
    }
    declare_parameters(name, list_member(written, "parameters"), file);
    for (const Json& response : list_member(written, "responses")) {
      declare_parameters(name, list_member(response, "parameters"), file);
    }
    bool any = fallback;
    each_item(file, "usersays", "trainingPhrases", "userSays",
              [&](const Json& example, const std::string& place) {
                any = true;
                add_example(fallback ? "" : name, example, place);
              });
    if (!any) {
      corpus_.warn(file.string(),
                   fmt::format("left out: the intent {} has no training phrases", quote(name)));
    }
  }

  void add_example(const std::string& intent, const Json& example, const std::string& place) {
    std::vector<Phrase> phrases;
    for (const Json& part :
         member(example, has(example, "parts") ? "parts" : "data", Json::value_t::array)) {
      Phrase& phrase = phrases.emplace_back(text_of_either(part, "text", "text"));
      if (const std::string entity = without_at(text_of_either(part, "meta", "meta"));
          entity != "sys.ignore") {
        phrase.slot = text_of_either(part, "parameterId", "alias");
        phrase.slot = phrase.slot.empty() ? entity : phrase.slot;
        // The intent's own parameters have the last word.
        phrase.entity = corpus_.entities.of_slot.contains({intent, phrase.slot}) ? "" : entity;
      }
    }
    if (is_true(example, "isTemplate")) {
      agent_.add_template(intent, template_phrases(phrases), place);
    } else {
      corpus_.add(place, [&] { return agent_.row_of(intent, phrases, place); });
    }
  }

  /// In a composite entity, and in the template mode of early agents, `@entity:slot` stands for a
  /// value.
  static std::vector<Phrase> template_phrases(const std::vector<Phrase>& parts) {
    static const RE2 next(R"((?s)(.*?)@([\w.-]*\w)(?::([\w-]+))?)");
    std::string whole;
    for (const Phrase& part : parts) {
      whole += part.text;
    }
    std::string_view rest = whole;
    std::vector<Phrase> phrases;
    for (std::string before, entity, slot; RE2::Consume(&rest, next, &before, &entity, &slot);) {
      phrases.push_back({before});
      phrases.push_back({"", slot.empty() ? entity : slot, entity});
    }
    phrases.push_back({std::string(rest)});
    return phrases;
  }

  Agent& agent_;
  Corpus& corpus_;
  Composites composites_;
  std::string language_ = "en";
  std::set<std::string> other_languages_;
  /// The files in the agent's language, by their paths up to its name.
  std::map<std::string, Path> unread_;
};

}  // namespace

bool is_dialogflow_agent(const Path& folder) {
  const auto has_phrases = [](const Path& file) {
    return file.filename().string().find("_usersays_") != std::string::npos;
  };
  return is_folder(folder / "intents") &&
         (exists(folder / "agent.json") || !files_in(folder / "intents", has_phrases).empty());
}

void read_dialogflow(const Path& folder, Agent& agent, Corpus& corpus) {
  DialogflowAgent(agent, corpus).read(folder);
}

}  // namespace espalier
