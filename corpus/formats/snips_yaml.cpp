#include "corpus/formats/readers.h"

#include <re2/re2.h>

#include "corpus/formats/yaml.h"
#include "io/quoting.h"
#include "io/unicode.h"

namespace espalier {
namespace {

/// Throws InputError unless `node` is a text.
std::string scalar_in(const YAML::Node& node, const std::string& what) {
  if (!node || !node.IsScalar()) {
    refuse_record("expected " + what);
  }
  check_utf8(node.Scalar());  // YAML's escapes can spell any bytes.
  return std::string(trim(node.Scalar()));
}

/// Throws InputError unless `parent` has a list under `key`, or nothing.
std::vector<YAML::Node> list_under(const YAML::Node& parent, const char* key) {
  const YAML::Node list = parent[key];
  if (list && !list.IsNull() && !list.IsSequence()) {
    refuse_record(quote(key) + " must be a list, each item of which begins with a dash");
  }
  return list ? std::vector<YAML::Node>(list.begin(), list.end()) : std::vector<YAML::Node>();
}

/// Reads `[slot:entity](words)`, where the entity and the words may be left out.
std::vector<Phrase> marked_phrases(std::string_view marked) {
  static const RE2 next(R"((?s)([^\[]*)\[([^:\]]+)(?::([^\]]+))?\](?:\(([^)]+)\))?)");
  std::vector<Phrase> phrases;
  for (std::string before, slot, entity, words;
       RE2::Consume(&marked, next, &before, &slot, &entity, &words);) {
    if (!before.empty()) {
      phrases.push_back({before});
    }
    phrases.push_back({words, std::string(trim(slot)), std::string(trim(entity))});
    if (words.empty() && marked.starts_with('(')) {
      refuse_record("expected the slot's words and a ) at " + quote(marked));
    }
  }
  if (marked.find('[') != std::string_view::npos) {
    refuse_record("expected [slot:entity](words) in " + quote(marked));
  }
  if (!marked.empty()) {
    phrases.push_back({std::string(marked)});
  }
  return phrases;
}

class SnipsDocuments {
 public:
  SnipsDocuments(const LineReader& lines, Agent& agent, Corpus& corpus)
      : lines_(lines), agent_(agent), corpus_(corpus) {}

  void read(const YAML::Node& document) {
    attempt(document, [&](const std::string& place) {
      const std::string type = scalar_in(document.IsMap() ? document["type"] : YAML::Node(),
                                         R"("type: intent" or "type: entity")");
      const std::string name = scalar_in(document["name"], "a name");
      if (type == "entity") {
        read_entity(name, document, place);
      } else if (type == "intent" && !name.empty()) {
        read_intent(name, document, place);
      } else {
        refuse_record("expected an intent or an entity, with a name, not the type " + quote(type));
      }
    });
  }

 private:
  void attempt(const YAML::Node& node, const auto& step) {
    const std::string place = lines_.place(node.Mark().line + 1);
    corpus_.attempt(place, [&] { step(place); });
  }

  void read_entity(const std::string& name, const YAML::Node& document, const std::string& place) {
    Json settings = Json::object();
    for (const char* key : {"automatically_extensible", "use_synonyms"}) {
      if (bool flag = true; document[key]) {
        settings[key] = YAML::convert<bool>::decode(document[key], flag) ? Json(flag) : Json("");
      }
    }
    if (document["matching_strictness"]) {
      settings["matching_strictness"] = document["matching_strictness"].as<double>(1);
    }
    const auto [entity, with_synonyms] =
        declare_snips_entity(name, settings, place, agent_, corpus_);
    for (const YAML::Node& entry : list_under(document, "values")) {
      attempt(entry, [&](const std::string& own_place) {
        Json synonyms = Json::array();
        for (std::size_t at = 1; with_synonyms && entry.IsSequence() && at < entry.size(); ++at) {
          synonyms.push_back(scalar_in(entry[at], "a synonym"));
        }
        const YAML::Node value = entry.IsSequence() ? entry[0] : entry;
        agent_.add_entry(entity, scalar_in(value, "a value"), synonyms, own_place);
      });
    }
  }

  void read_intent(const std::string& name, const YAML::Node& document, const std::string& place) {
    for (const YAML::Node& slot : list_under(document, "slots")) {
      attempt(slot, [&](const std::string& own_place) {
        const auto field = [&](const char* key) {
          return scalar_in(slot.IsMap() ? slot[key] : YAML::Node(), "a slot's name and entity");
        };
        agent_.declare_slot(name, field("name"), field("entity"), own_place);
      });
    }
    // One example may name a slot's entity for those before it, so all are read first.
    std::vector<std::pair<YAML::Node, std::vector<Phrase>>> examples;
    for (const YAML::Node& utterance : list_under(document, "utterances")) {
      attempt(utterance, [&](const std::string& own_place) {
        std::vector<Phrase> phrases = marked_phrases(scalar_in(
            utterance, R"(an utterance; one that begins with [ or has ": " needs quotes)"));
        for (const Phrase& phrase : phrases) {
          if (!phrase.entity.empty()) {
            agent_.declare_slot(name, phrase.slot, phrase.entity, own_place);
          }
        }
        examples.emplace_back(utterance, std::move(phrases));
      });
    }
    for (auto& [utterance, phrases] : examples) {
      const std::string own_place = lines_.place(utterance.Mark().line + 1);
      if (std::ranges::count(phrases, "", &Phrase::text) > 0) {
        agent_.fill_later(name, std::move(phrases), own_place);
      } else {
        corpus_.add(own_place, [&] { return agent_.row_of(name, phrases, own_place); });
      }
    }
    if (list_under(document, "utterances").empty()) {
      corpus_.warn(place, "left out: the intent " + quote(name) + " has no utterances");
    }
  }

  const LineReader& lines_;
  Agent& agent_;
  Corpus& corpus_;
};

}  // namespace

bool looks_like_snips_yaml(std::string_view head) {
  static const RE2 type(R"((^|[\r\n])type\s*:\s*["']?(intent|entity)\b)");
  return RE2::PartialMatch(head, type);
}

void read_snips_yaml(LineReader& lines, const ReaderContext& context) {
  SnipsDocuments documents(lines, context.agent, context.corpus);
  for (const YAML::Node& document : load_yaml_documents(lines.rest().text, lines.name())) {
    if (!document.IsNull()) {
      documents.read(document);
    }
  }
}

}  // namespace espalier
