#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "model/tensor_file.h"
#include "training/augment/phrases.h"
#include "training/recipe.h"

namespace espalier {

/// How far a training run has come.
struct Position {
  /// Updates made, epochs finished, and batches finished in the current epoch.
  std::int64_t step = 0;
  std::int64_t epoch = 0;
  std::int64_t batch = 0;
  double seconds = 0;
  /// The times that dev has been scored, and the best of those scores.
  int reviews = 0;
  double best_accuracy = -1;
  /// Whether rows that were held out have joined the others.
  bool has_all_rows = false;
};

/// The ways of the release in which a run began, which it keeps to its end.
struct Origin {
  int format = format_version;
  PhraseTexts phrases = built_in_phrases();
  /// Absent until it is chosen.
  std::optional<Recipe> recipe = std::nullopt;
};

/// All that a run needs to go on as if it had not stopped.
struct Checkpoint {
  /// Of the data, the options and the budget.
  std::string fingerprint;
  Position position;
  StoredTensors weights;
  StoredTensors moments;
  /// The best weights on dev so far, if any.
  StoredTensors best;
  Origin origin = {};

  /// Throws ModelError, or Error if the file cannot be read.
  static Checkpoint load(const std::filesystem::path& path);

  /// Throws Error.
  void save(const std::filesystem::path& path) &&;
};

}  // namespace espalier
