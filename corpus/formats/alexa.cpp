#include "corpus/formats/readers.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include "io/quoting.h"
#include "io/unicode.h"
#include "ontology/narrow.h"

namespace espalier {
namespace {

/// Reads `{slot}`, and the older `{words|slot}`.
std::vector<Phrase> sample_phrases(std::string_view sample) {
  static const RE2 next(R"((?s)([^{}]*)\{(?:([^{}|]+)\|)?([^{}|]+)\})");
  std::vector<Phrase> phrases;
  for (std::string before, words, slot; RE2::Consume(&sample, next, &before, &words, &slot);) {
    phrases.push_back({before});
    phrases.push_back({words, std::string(trim(slot))});
  }
  if (sample.find_first_of("{}") != std::string_view::npos) {
    refuse_record("expected {slot} in " + quote(sample));
  }
  phrases.push_back({std::string(sample)});
  return phrases;
}

class InteractionModel {
 public:
  InteractionModel(const LineReader& lines, Agent& agent, Corpus& corpus)
      : lines_(lines), agent_(agent), corpus_(corpus) {}

  void read(const Line& document) {
    std::vector<JsonPart> parts = parts_under(document, "interactionModel", lines_.name());
    parts = parts.empty() ? parts_of(document, lines_.name()) : parts;
    const auto model = std::ranges::find(parts, "languageModel", &JsonPart::key);
    if (model == parts.end()) {
      throw Error(lines_.name() + R"( has no "languageModel", as an Alexa skill's model must)");
    }
    each(model->line, "types", &InteractionModel::read_type);
    each(model->line, "intents", &InteractionModel::read_intent);
    if (const auto dialog = std::ranges::find(parts, "dialog", &JsonPart::key);
        dialog != parts.end()) {
      each(dialog->line, "intents", &InteractionModel::read_dialog);
    }
  }

 private:
  void each(const Line& parent, const char* key, void (InteractionModel::*step)(const Line&)) {
    for (const JsonPart& part : parts_under(parent, key, lines_.name())) {
      corpus_.attempt(place_of(part.line), [&] { (this->*step)(part.line); });
    }
  }

  std::string place_of(const Line& line) const { return lines_.place(line.number); }

  /// A type's values are only examples to Alexa, so its slots take other words too.
  void read_type(const Line& written) {
    const Json type = parse_object(written.text);
    Entity& entity = agent_.declare_entity(text_member(type, "name"));
    for (const Json& entry : list_member(type, "values")) {
      const Json& name = member(entry, "name", Json::value_t::object);
      agent_.add_entry(entity, text_member(name, "value"), list_member(name, "synonyms"),
                       place_of(written));
    }
  }

  void read_intent(const Line& written) {
    const Json intent = parse_object(written.text);
    const std::string& name = text_member(intent, "name");
    for (const Json& slot : list_member(intent, "slots")) {
      agent_.declare_slot(name, text_member(slot, "name"), text_member(slot, "type"),
                          place_of(written));
      find_or_add(corpus_.entities.declared_slots[name], slot["name"]).repeated =
          is_true(slot.value("multipleValues", Json()), "enabled");
    }
    const bool fallback = name == "AMAZON.FallbackIntent";
    const std::vector<JsonPart> samples = parts_under(written, "samples", lines_.name());
    if (samples.empty() && !fallback) {
      corpus_.warn(
          place_of(written),
          fmt::format("left out: the intent {} has no samples; add some to keep it", quote(name)));
    }
    for (const JsonPart& sample : samples) {
      corpus_.attempt(place_of(sample.line), [&] {
        const Json text = parse_json(sample.line.text);
        if (!text.is_string() || name.empty()) {
          refuse_record("expected a sample as a string, in an intent that has a name");
        }
        agent_.add_template(fallback ? "" : name, sample_phrases(text.get<std::string>()),
                            place_of(sample.line));
      });
    }
  }

  void read_dialog(const Line& written) {
    const Json intent = parse_object(written.text);
    std::vector<SlotSpec>& slots = corpus_.entities.declared_slots[text_member(intent, "name")];
    for (const Json& slot : list_member(intent, "slots")) {
      if (SlotSpec* declared = find_named(slots, text_member(slot, "name"))) {
        declared->required = is_true(slot, "elicitationRequired");
      }
    }
  }

  const LineReader& lines_;
  Agent& agent_;
  Corpus& corpus_;
};

}  // namespace

void read_alexa(LineReader& lines, const ReaderContext& context) {
  static const RE2 locale(R"((?:^|/)([a-z]{2}-[A-Z]{2})\.json$)");
  if (std::string language; RE2::PartialMatch(lines.name(), locale, &language)) {
    context.corpus.declare_language(language, lines.name());
  }
  InteractionModel(lines, context.agent, context.corpus).read(lines.rest());
}

}  // namespace espalier
