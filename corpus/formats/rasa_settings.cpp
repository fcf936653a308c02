#include "corpus/formats/rasa_settings.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include "corpus/builtin_entities.h"
#include "io/quoting.h"
#include "io/unicode.h"
#include "ontology/value_types.h"

namespace espalier {
namespace {

/// Adds the names in a YAML list, each of which may be a map of that one key.
void add_names(const YAML::Node& list, const LineReader& lines,
               std::map<std::string, std::string>& places) {
  for (std::size_t index = 0; list && list.IsSequence() && index < list.size(); ++index) {
    const YAML::Node item = list[index];
    const YAML::Node name = item.IsMap() && item.size() > 0 ? item.begin()->first : item;
    if (name.IsScalar()) {
      places.try_emplace(name.Scalar(), lines.place(name.Mark().line + 1));
    }
  }
}

void label_dimension(const std::string& name, const std::string& place,
                     std::span<Record* const> rows, Corpus& corpus) {
  // A number alone does not show whether it is a distance or a sum of money.
  const std::optional<ValueType> type = type_named(name);
  const int count = type ? label_mentions(name, *type, corpus.entities.language, rows) : 0;
  if (count == 0) {
    corpus.warn(place, fmt::format("left out: no example has Duckling's entity {}; label one",
                                   quote(name)));
    return;
  }

  corpus.entities.of_slot[{"", name}] = name;
  corpus.note(
      place,
      fmt::format("no example labels Duckling's entity {}, so @{} has labelled {} of its mentions",
                  quote(name), name, count));
}

}  // namespace

void RasaSettings::read(const YAML::Node& file, const LineReader& lines) {
  if (!file.IsMap()) {
    return;
  }
  has_config_ |= file["pipeline"] || file["policies"] || file["recipe"];
  add_names(file["entities"], lines, entities_);
  if (const YAML::Node language = file["language"]; language && language.IsScalar()) {
    language_and_place_.emplace(language.Scalar(), lines.place(language.Mark().line + 1));
  }
  if (const YAML::Node pipeline = file["pipeline"]; pipeline && pipeline.IsSequence()) {
    read_pipeline(pipeline, lines);
  }
}

void RasaSettings::read_pipeline(const YAML::Node& pipeline, const LineReader& lines) {
  all_dimensions_ = false;
  for (const YAML::Node& component : pipeline) {
    if (component.IsMap() && component["intent_tokenization_flag"].as<bool>(false)) {
      split_symbol_ = component["intent_split_symbol"].as<std::string>("_");
    }
    if (component.IsMap() && component["name"] &&
        component["name"].Scalar().find("Duckling") != std::string::npos) {
      const YAML::Node dimensions = component["dimensions"];
      add_names(dimensions, lines, dimensions_);
      all_dimensions_ |= !dimensions || !dimensions.IsSequence();
    }
  }
}

std::vector<std::string> RasaSettings::intents_in(const std::string& label) const {
  static const RE2 plain(R"([\pL\pN](.*[\pL\pN\pM])?)");
  const std::string symbol = has_config_ ? split_symbol_ : "+";
  std::vector<std::string> parts;
  for (std::size_t at = 0; !symbol.empty() && at <= label.size();) {
    const std::size_t end = std::min(label.find(symbol, at), label.size());
    const std::string& part = parts.emplace_back(trim(label.substr(at, end - at)));
    if (has_config_ ? part.empty() : !RE2::FullMatch(part, plain)) {
      return {label};
    }
    at = end + symbol.size();
  }
  return parts.empty() ? std::vector{label} : parts;
}

void RasaSettings::apply(std::span<Record* const> rows, Corpus& corpus) const {
  std::string language = corpus.entities.language;
  if (language_and_place_) {
    language = language_and_place_->first;
    corpus.declare_language(language, language_and_place_->second);
  }
  std::map<std::string, std::string> declared = dimensions_;
  if (all_dimensions_) {
    declared.insert(entities_.begin(), entities_.end());
  }
  // The longer kinds of value go first, so that the 5 of "5 pm" is no number.
  for (const ValueType type : {ValueType::time, ValueType::duration, ValueType::digits,
                               ValueType::ordinal, ValueType::number}) {
    for (const auto& [name, place] : declared) {
      const bool has_examples = corpus.entities.by_name.contains(name);
      if (type_of_dimension(name) != type || !give_type(name, type, language, place, corpus)) {
        continue;
      }
      if (!has_examples) {
        label_dimension(name, place, rows, corpus);
      }
    }
  }
}

}  // namespace espalier
