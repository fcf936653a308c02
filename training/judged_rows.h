#pragma once

#include <span>
#include <vector>

#include "engine/engine.h"
#include "records/record.h"

namespace espalier {

/// A model's best reading of a labelled row, held against the label. Nothing in it is calibrated.
struct JudgedRow {
  Claim frame;
  std::vector<Claim> intents;
  std::vector<Claim> slots;
  bool is_empty;
  bool is_drafted;

  /// That of the frame.
  double confidence(const Calibrations& calibrations) const;
};

/// One for each of `rows` that `engine` can parse.
std::vector<JudgedRow> judge(const Engine& engine, const std::vector<Record>& rows);

Calibrations fit_calibrations(std::span<const JudgedRow> rows);

/// That of the frames.
double calibration_error(std::span<const JudgedRow> rows, const Calibrations& calibrations);

}  // namespace espalier
