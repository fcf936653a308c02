#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "augment/phrases.h"
#include "model/tensor_file.h"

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

/// All that a run needs to go on as if it had not stopped.
struct Checkpoint {
  /// Of the data, the options and the budget. One of an earlier format has none.
  std::optional<std::string> fingerprint;
  Position position;
  StoredTensors weights;
  StoredTensors moments;
  /// The best weights on dev so far, if any.
  StoredTensors best;
  /// As in TrainingOptions.
  bool used_recipe = true;
  int began_in_format = format_version;
  PhraseFiles built_in_phrases = {};

  /// Throws ModelError, or Error if the file cannot be read.
  static Checkpoint load(const std::filesystem::path& path);

  /// Throws Error.
  void save(const std::filesystem::path& path) &&;
};

/// `fresh`, with each of `stored` in its place. Throws ModelError if one has no place of its shape.
StoredTensors overwritten(StoredTensors fresh, const StoredTensors& stored);

}  // namespace espalier
