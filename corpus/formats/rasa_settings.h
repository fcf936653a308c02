#pragma once

#include <yaml-cpp/yaml.h>
#include <map>
#include <optional>
#include <span>
#include <string>

#include "corpus/corpus.h"
#include "io/lines.h"

namespace espalier {

/// What a Rasa project's `domain.yml` and `config.yml` say of its language, its intents and
/// Duckling.
class RasaSettings {
 public:
  /// Takes what it knows from any of the project's files.
  void read(const YAML::Node& file, const LineReader& lines);

  /// Gives Duckling's entities their types. Rasa needs no labels for those, so one that no example
  /// has is labelled in `rows` wherever its type reads a value.
  void apply(std::span<Record* const> rows, Corpus& corpus) const;

  bool has_config() const { return has_config_; }

  /// The intents that an example's `label` names. Without a config, a + parts plain names.
  std::vector<std::string> intents_in(const std::string& label) const;

 private:
  void read_pipeline(const YAML::Node& pipeline, const LineReader& lines);

  std::optional<std::pair<std::string, std::string>> language_and_place_;
  /// Where each name is declared: as one of the domain's entities, and as a dimension of Duckling.
  std::map<std::string, std::string> entities_;
  std::map<std::string, std::string> dimensions_;
  /// Unless a pipeline says otherwise, any entity that is named as a dimension is Duckling's.
  bool all_dimensions_ = true;
  bool has_config_ = false;
  /// Empty unless the pipeline has `intent_tokenization_flag`.
  std::string split_symbol_;
};

}  // namespace espalier
