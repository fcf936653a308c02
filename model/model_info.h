#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "espalier/label.h"
#include "espalier/ontology.h"
#include "espalier/options.h"
#include "grammar/common_words.h"
#include "model/known_words.h"
#include "model/tensor_file.h"
#include "plugins/plugin.h"
#include "pretrained/spec.h"
#include "records/calibration.h"
#include "text/tokenizer.h"

namespace espalier {

/// When a draft is taken in place of a search, and how far it is to be trusted.
struct EarlyExit {
  /// The least probability that it must have.
  double threshold = 1;
  Calibrations calibrations = {};
};

/// All of a model but its weights.
struct ModelInfo {
  std::string plugin;
  std::uint32_t weights_version = 0;
  /// The plugin's, and the settings that it was trained with.
  Options options;
  Ontology ontology;
  /// The vocabulary's folded words.
  std::vector<std::string> words;
  /// The canonical values that the model can imply.
  std::vector<std::string> values;
  float stop_penalty = 0;
  std::vector<LabelCount> label_counts = {};
  Calibrations calibrations = {};
  KnownWords known_words = {};
  /// The language model whose weights are among the model's.
  std::optional<pretrained::Spec> pretrained = std::nullopt;
  /// Some of the training rows, a record on each line, for `--init` to rehearse.
  std::string kept_rows = {};
  /// Without its known words, which `make_tokenizer` adds.
  Tokenizer tokenizer = {};
  std::optional<EarlyExit> early_exit = std::nullopt;
  /// A model without them matches no similar entry.
  std::optional<CommonWords> common_words = std::nullopt;

  Tokenizer make_tokenizer() const;

  /// `options`, with the default of any that `encoder` has gained. Throws ModelError if it does not
  /// read this version of the weights.
  Options options_for(const Plugin& encoder) const;

  /// Whether it sees what lists, patterns and types match.
  bool rule_evidence() const { return options.flag("rule_evidence"); }

  bool has_boundary_tagger() const { return options.flag("boundaries"); }

  /// Whether that tagger also drafts frames.
  bool has_drafts() const {
    return has_boundary_tagger() && options.values.contains("drafts") && options.flag("drafts");
  }

  /// Whether the pretrained model also reads the ontology's names and descriptions.
  bool has_pretrained_items() const { return pretrained && options.flag("pretrained_items"); }

  /// Throws ModelError.
  static ModelInfo read(const TensorFile& file);

  /// The model file that has this information and `weights`.
  TensorFile with(StoredTensors weights) const;
};

}  // namespace espalier
