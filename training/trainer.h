#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "augment/phrases.h"
#include "corpus/entities.h"
#include "decoder/gpu.h"
#include "espalier/ontology.h"
#include "model/tensor_file.h"
#include "records/record.h"

namespace espalier {

struct TrainingOptions {
  /// The model file. Until it is written, a checkpoint stands beside it.
  std::filesystem::path out;
  /// If absent, it is induced from the training rows, or is that of `init` grown to fit them.
  std::optional<Ontology> ontology = std::nullopt;
  /// What the rows' files declare, for that.
  Entities entities = {};
  /// A plugin's name, or the path of its library. By default it is that of `init`, or else birgat.
  std::string encoder = {};
  std::string preset = {};
  /// Each NAME=VALUE.
  std::vector<std::string> settings = {};
  /// A folder that `transformers` saved, or a model file, whose language model the encoder starts
  /// from.
  std::filesystem::path pretrained = {};
  /// A model to go on from. It settles the encoder, and its vocabulary grows to fit the rows.
  std::filesystem::path init = {};
  /// Whether the recipe chooses settings by the data, and whether it may start from `base`.
  bool uses_recipe = true;
  bool may_use_base = true;
  /// A model that labels `unlabelled`, each under its own lists, and whose ontology is the default.
  std::filesystem::path teacher = {};
  std::vector<Record> unlabelled = {};
  /// Files whose rules replace, or add to, the built-in phrases.
  std::vector<std::filesystem::path> phrases = {};
  /// The budget. With neither, it is 10 epochs, or as many as make the option `min_steps`.
  std::optional<int> epochs = std::nullopt;
  std::optional<double> minutes = std::nullopt;
  std::uint64_t seed = 1;
  bool resume = false;
  /// Of the run's first checkpoint. Formats 1 and 4 do not say what the rows of their tables stand
  /// for, so such a run must come to the same words and values as it did then.
  int began_in_format = format_version;
  /// A run goes on with those that it began with, since its vocabulary has their words.
  PhraseFiles built_in_phrases = espalier::built_in_phrases();
  int threads = 1;
  double checkpoint_seconds = 60;
  std::vector<std::filesystem::path> plugins = {};
  /// Null stands for the CPU.
  const cuda::Accelerator* accelerator = nullptr;
};

struct Progress {
  /// Of the budget, from 0 to 1.
  double spent = 0;
  /// Counted from 1.
  std::int64_t epoch = 0;
  /// Per utterance, averaged over recent steps.
  double loss = 0;
};

/// Hears how training goes. If it throws, the run stops and its checkpoint stays.
class TrainingObserver {
 public:
  virtual ~TrainingObserver() = default;
  virtual void on_problems(const std::vector<Problem>& /*problems*/) {}
  virtual void on_step(const Progress& /*progress*/) {}
  virtual void on_message(const std::string& /*message*/) {}
  /// Asked after each step. If so, a checkpoint is written and `train` returns without a model.
  virtual bool wants_to_stop() { return false; }
};

/// Where a run that writes `out` keeps its checkpoint.
inline std::filesystem::path checkpoint_of(const std::filesystem::path& out) {
  return out.string() + ".checkpoint";
}

/// Trains a model and writes the weights that did best on `dev`, or the last if `dev` is empty.
/// With a budget in epochs, one seed gives the same bytes on one CPU, resumed or not.
/// Throws Error and its kinds, also if another run is writing the same model, or has left its
/// checkpoint and is not to be resumed.
void train(const std::vector<Record>& rows, std::vector<Record> dev, TrainingOptions options,
           TrainingObserver& observer);

/// At most `count` of the rows that the first epoch of `train` would make, with the kinds taking
/// turns. Throws as `train` does.
std::vector<Record> preview(const std::vector<Record>& rows, TrainingOptions options,
                            std::size_t count, TrainingObserver& observer);

}  // namespace espalier
