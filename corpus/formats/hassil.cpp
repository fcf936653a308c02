#include "corpus/formats/hassil.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include "corpus/formats/hassil_templates.h"
#include "corpus/formats/yaml.h"
#include "io/json_keys.h"
#include "io/unicode.h"

namespace espalier {
namespace {

/// Every scalar stays text, so that "on" is no boolean.
Json json_of(const YAML::Node& node) {
  Json json = node.IsMap() ? Json::object() : node.IsSequence() ? Json::array() : Json();
  if (node.IsScalar()) {
    check_utf8(node.Scalar());  // YAML's escapes can spell any bytes.
    return node.Scalar();
  }
  for (const auto& entry : node) {
    if (!node.IsMap()) {
      json.push_back(json_of(entry));
    } else if (!json.emplace(entry.first.Scalar(), json_of(entry.second)).second) {
      throw Error(fmt::format("line {} repeats the key {}", entry.first.Mark().line + 1,
                              quote(entry.first.Scalar())));
    }
  }
  // YAML's merge key lends the keys of other maps.
  if (json.contains("<<")) {
    const Json lenders = json["<<"].is_array() ? json["<<"] : Json::array({json["<<"]});
    json.erase("<<");
    for (const Json& lender : lenders) {
      expect(lender.is_object(), lender, "a map after <<");
      for (const auto& lent : lender.items()) {
        json.emplace(lent.key(), Json(lent.value()));
      }
    }
  }
  return json;
}

/// Null stands for an empty one.
Json object_in(const Json& parent, const char* key) {
  return has(parent, key) ? member(parent, key, Json::value_t::object) : Json::object();
}

}  // namespace

bool looks_like_hassil(std::string_view head) {
  // An intent and its data, which no other format has, or a key that only hassil has at the top.
  static const std::string to_next = R"re("?\s*:(\s|\{|#[^\r\n]*)*"?)re";
  static const RE2 intent_data(R"re((^|[\r\n{,]\s*)"?intents)re" + to_next + "[^\r\n:]+" + to_next +
                               R"re(data"?\s*:)re");
  static const RE2 top_key(
      R"re((^|[\r\n])((expansion_rules|skip_words|lists):[ \t]*[\r\n#{\[]|data:\s*- sentences:))re"
      R"re(|"(expansion_rules|skip_words)"\s*:)re");
  static const RE2 others_key(R"re((^|[\r\n])nlu\s*:|"(input|utterances|annot_utt)"\s*:)re");
  return (RE2::PartialMatch(head, intent_data) || RE2::PartialMatch(head, top_key)) &&
         !RE2::PartialMatch(head, others_key);
}

void HassilReader::read_language(const std::string& language, const std::string& place) {
  if (!language_.empty() && language_ != language) {
    throw Error(
        fmt::format("its language is {}, and that of an earlier file is {}; a model has one",
                    quote(language), quote(language_)));
  }
  corpus_.declare_language(language_ = language, place);
}

void HassilReader::read_declarations(const Json& file, const std::string& place) {
  for (const char* key : {"lists", "expansion_rules"}) {
    Json& all = *shared_.emplace(key, Json::object()).first;
    for (const Json own = object_in(file, key); const auto& entry : own.items()) {
      if (all.contains(entry.key()) && all[entry.key()] != entry.value()) {
        corpus_.warn(
            place, fmt::format("{} under {} replaces an earlier file's", quote(entry.key()), key));
      }
      all[entry.key()] = entry.value();
    }
  }
  if (has(file, "skip_words")) {
    for (const Json& word : member(file, "skip_words", Json::value_t::array)) {
      shared_["skip_words"].push_back(word);
    }
  }
}

void HassilReader::read(LineReader& lines) {
  const std::string text = lines.rest().text;
  // YAML may also begin with a brace, but its keys then have no quotes.
  static const RE2 json_start(R"(^\s*\{\s*")");
  const bool is_json = RE2::PartialMatch(text, json_start);
  const YAML::Node yaml = is_json ? YAML::Node() : load_yaml(text, lines.name());
  files_.push_back(lines.name());
  within_key(lines.name(), [&] {
    const Json file = is_json ? parse_object(text) : json_of(yaml);
    if (has(file, "nlu")) {
      throw Error("it has the key nlu, so it is Rasa's and not hassil's");
    }
    expect(file.is_object() || file.is_null(), file, "keys such as language and intents");
    if (has(file, "data") && !has(file, "intents")) {
      throw Error(
          "its sentences are under no intent, as in the sources of Home Assistant's sentences; "
          "read the JSON that the package home-assistant-intents has of them");
    }
    if (has(file, "language")) {
      read_language(text_member(file, "language"), lines.name());
    }
    read_declarations(file, lines.name());
    const Json intents = object_in(file, "intents");
    for (const auto& intent : intents.items()) {
      within_key(intent.key(), [&] {
        for (int number = 0;
             const Json& block : member(intent.value(), "data", Json::value_t::array)) {
          blocks_.push_back(
              {intent.key(),
               fmt::format("{}: {}, block {}", lines.name(), printable(intent.key()), ++number),
               block});
        }
      });
    }
  });
}

void HassilReader::declare_templates() {
  if (files_.empty()) {
    return;
  }
  // Which words are ambiguous is known only once every sentence has been translated.
  HassilTemplates rehearsal(shared_, corpus_.entities.language, {});
  for (const Block& block : blocks_) {
    Corpus reported_later;
    rehearsal.add(block.intent, block.data, block.place, reported_later);
  }
  HassilTemplates templates(shared_, corpus_.entities.language, rehearsal.meanings());
  for (const Block& block : blocks_) {
    templates.add(block.intent, block.data, block.place, corpus_);
  }
  const std::string name = files_.size() == 1 ? files_.front() : "the data";
  if (templates.ontology().domains.empty()) {
    const auto cause =
        std::ranges::find(corpus_.problems, Problem::Severity::error, &Problem::severity);
    throw Error(cause == corpus_.problems.end() ? name + " has no sentences under its intents"
                                                : cause->place + ": " + cause->message);
  }
  corpus_.entities.templates = Ontology::parse(templates.ontology().print(), name);
  if (const std::vector<std::string> open = templates.undeclared_lists(); !open.empty()) {
    corpus_.note(name, "these lists are not declared, so each request should fill them: " +
                           join(open, ", "));
  }
}

}  // namespace espalier
