#include "corpus/formats/readers.h"

#include <fmt/format.h>

#include "io/quoting.h"

namespace espalier {
namespace {

void read_snips_entity(const JsonPart& written, const LineReader& lines, Agent& agent,
                       Corpus& corpus) {
  const auto [entity, with_synonyms] =
      declare_snips_entity(written.key, parse_object(written.line.text),
                           lines.place(written.line.number), agent, corpus);
  for (const JsonPart& part : parts_under(written.line, "data", lines.name())) {
    const std::string place = lines.place(part.line.number);
    corpus.attempt_or_warn(place, [&] {
      const Json entry = parse_object(part.line.text);
      agent.add_entry(entity, text_member(entry, "value"),
                      with_synonyms ? list_member(entry, "synonyms") : Json(), place);
    });
  }
}

std::vector<Phrase> snips_phrases(const Json& utterance) {
  std::vector<Phrase> phrases;
  for (const Json& chunk : member(utterance, "data", Json::value_t::array)) {
    Phrase& phrase = phrases.emplace_back(text_member(chunk, "text"));
    if (has(chunk, "entity") || has(chunk, "slot_name")) {
      phrase.slot = text_member(chunk, "slot_name");
      phrase.entity = text_member(chunk, "entity");
      if (phrase.slot.empty() || phrase.entity.empty()) {
        refuse_record("the name of a slot or an entity is empty");
      }
    }
  }
  return phrases;
}

}  // namespace

std::pair<Entity&, bool> declare_snips_entity(const std::string& name, const Json& settings,
                                              const std::string& place, Agent& agent,
                                              Corpus& corpus) {
  const auto flag = [&](const char* key) {
    return !has(settings, key) || member(settings, key, Json::value_t::boolean) == true;
  };
  Entity& entity = agent.declare_entity(name);
  entity.open = flag("automatically_extensible");
  if (has(settings, "matching_strictness") && settings["matching_strictness"] < 1) {
    corpus.warn(place,
                fmt::format("the matching_strictness of {} is not used: a value matches only whole",
                            quote(name)));
  }
  return {entity, flag("use_synonyms")};
}

void read_snips(LineReader& lines, const ReaderContext& context) {
  const Line document = lines.rest();
  if (const std::optional<Line> language = text_under(document, "language", lines.name())) {
    context.corpus.declare_language(language->text, lines.place(language->number));
  }
  for (const JsonPart& entity : parts_under(document, "entities", lines.name())) {
    context.corpus.attempt(lines.place(entity.line.number), [&] {
      read_snips_entity(entity, lines, context.agent, context.corpus);
    });
  }
  const std::vector<JsonPart> intents = parts_under(document, "intents", lines.name());
  if (intents.empty()) {
    throw Error(lines.name() + R"( has no "intents", as a Snips data set must)");
  }
  for (const auto& [name, intent] : intents) {
    const std::vector<JsonPart> utterances = parts_under(intent, "utterances", lines.name());
    if (utterances.empty()) {
      context.corpus.warn(lines.place(intent.number),
                          fmt::format("left out: the intent {} has no utterances", quote(name)));
    }
    for (const JsonPart& utterance : utterances) {
      const std::string place = lines.place(utterance.line.number);
      context.corpus.add(place, [&] {
        if (name.empty()) {
          refuse_record("the name of an intent is empty");
        }
        return context.agent.row_of(name, snips_phrases(parse_object(utterance.line.text)), place);
      });
    }
  }
}

}  // namespace espalier
