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
    if (node.IsMap()) {
      json[entry.first.Scalar()] = json_of(entry.second);
    } else {
      json.push_back(json_of(entry));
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
  static const RE2 own_key(
      R"re((?m)(^[ \t-]*"?|[{,]\s*")(sentences|expansion_rules|skip_words)"?\s*:|^lists\s*:)re");
  static const RE2 others_key(R"re((?m)^nlu\s*:|"(semantics|utterances|annot_utt)"\s*:)re");
  return RE2::PartialMatch(head, own_key) && !RE2::PartialMatch(head, others_key);
}

void HassilReader::read(LineReader& lines) {
  const std::string text = lines.rest().text;
  const YAML::Node yaml =
      trim(text).starts_with('{') ? YAML::Node() : load_yaml(text, lines.name());
  files_.push_back(lines.name());
  within_key(lines.name(), [&] {
    const Json file = trim(text).starts_with('{') ? parse_object(text) : json_of(yaml);
    expect(file.is_object() || file.is_null(), file, "keys such as language and intents");
    if (has(file, "data") && !has(file, "intents")) {
      throw Error(
          "its sentences are under no intent, as in the sources of Home Assistant's sentences; "
          "read the JSON that the package home-assistant-intents has of them");
    }
    if (has(file, "language")) {
      corpus_.declare_language(text_member(file, "language"), lines.name());
    }
    for (const char* key : {"lists", "expansion_rules"}) {
      shared_.emplace(key, Json::object()).first->update(object_in(file, key));
    }
    if (has(file, "skip_words")) {
      for (const Json& word : member(file, "skip_words", Json::value_t::array)) {
        shared_["skip_words"].push_back(word);
      }
    }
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
    const auto& problems = corpus_.problems;
    throw Error(problems.empty() ? name + " has no sentences under its intents"
                                 : problems.front().place + ": " + problems.front().message);
  }
  corpus_.entities.templates = Ontology::parse(templates.ontology().print(), name);
  if (const std::vector<std::string> open = templates.undeclared_lists(); !open.empty()) {
    corpus_.problems.push_back(
        {Problem::Severity::note, name,
         "these lists are not declared, so each request should fill them: " + join(open, ", ")});
  }
}

}  // namespace espalier
