#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "evaluation/accuracy.h"
#include "evaluation/invariance.h"
#include "evaluation/predictions.h"
#include "grammar/validator.h"
#include "records/calibration.h"

namespace espalier {

/// How often a label was in the gold frames, in the predicted ones, and in both. Ratios are in
/// percent.
struct Retrieval {
  std::size_t wanted = 0;
  std::size_t offered = 0;
  std::size_t right = 0;

  double precision() const { return Tally{right, offered}.percent(); }
  double recall() const { return Tally{right, wanted}.percent(); }
  double f1() const { return Tally{2 * right, wanted + offered}.percent(); }
};

/// A gold label, and the one that was predicted in its place. An empty name stands for none.
struct Confusion {
  std::string gold;
  std::string predicted;
  std::size_t count = 0;
};

/// Of intents, or of slots. A label is DOMAIN.NAME.
struct LabelReport {
  std::map<std::string, Retrieval> by_label;
  /// By gold and predicted label.
  std::map<std::pair<std::string, std::string>, std::size_t> confusions;

  /// Of all labels together.
  Retrieval total() const;

  /// At most `count`, the commonest first.
  std::vector<Confusion> most_confused(std::size_t count) const;
};

struct Mistake {
  Record gold;
  Prediction predicted;
  /// Why the ontology cannot express the gold frame, if it cannot.
  std::optional<Violation> inexpressible = std::nullopt;
  /// Its place among the gold rows.
  std::size_t row = 0;
};

/// What rejecting the frames under a confidence would leave.
struct Threshold {
  double confidence = 0;
  /// Of all frames that have a confidence, those at or above it.
  Tally kept = {};
  /// Of those, the ones that are wrong.
  Tally wrong = {};
};

/// The most rows that one least confidence keeps, with no more than some share of them wrong.
struct Coverage {
  /// In percent.
  int most_wrong = 0;
  /// Of all rows.
  Tally kept = {};
  /// Absent if no row can be kept.
  std::optional<double> confidence = std::nullopt;
};

/// All that `eval` reports.
struct Evaluation {
  Accuracy accuracy;
  /// A row counts under each domain of its gold frame.
  std::map<std::string, Tally> by_domain;
  /// Of the rows that have a `kind`.
  std::map<std::string, Tally> by_kind;
  /// Of the flat gold rows alone.
  FlatAccuracy flat;
  /// An intent is right by its name, whatever its slots.
  LabelReport intents;
  /// A slot is right by its name and its value, under any intent of its domain.
  LabelReport slots;
  /// Of the gold slots that have `resolved`.
  Tally resolved;
  /// Of the empty frame.
  Retrieval out_of_scope;
  Reliability frame_confidence;
  Reliability intent_confidence;
  Reliability slot_confidence;
  std::vector<Threshold> thresholds = {{0.5}, {0.7}, {0.9}, {0.99}};
  /// Empty if no prediction has a confidence.
  std::vector<Coverage> coverage;
  /// Rows that the ontology cannot express, by Violation::code. Absent without an ontology.
  std::optional<std::map<std::string, std::size_t>> inexpressible;
  /// Invalid frames, which only a search without the grammar counts.
  Tally invalid;
  /// In the order of their rows.
  std::vector<Mistake> mistakes;
  Predictions predictions;
  /// Exact frames in each fold, if it was cross-validated.
  std::vector<Tally> folds;
  /// Empty unless it was asked for.
  std::vector<Invariance> invariance;
  /// Where the model ran, if one did.
  std::string device;
};

/// For each gold row, why no parser could get it right, if none could.
using Obstacles = std::vector<std::optional<Violation>>;

/// `predictions` has one for each of `gold`. `obstacles` is null if there is no ontology. Unless
/// `types` is null, a typed value is also right if it resolves as the gold does.
Evaluation evaluate(const std::vector<Record>& gold, const Predictions& predictions,
                    const Obstacles* obstacles, const Ontology* types = nullptr);

}  // namespace espalier
