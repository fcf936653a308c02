#pragma once

#include <vector>

#include "records/record.h"
#include "training/trainer.h"

namespace espalier {

/// What one model makes of some text, for another to learn from (Kim and Rush 2016).
struct TeacherLabels {
  Ontology ontology;
  /// Each distinct text, with the teacher's best frame.
  std::vector<Record> rows;
  std::vector<double> confidences;

  /// Those of `rows` whose confidence is at least `least`.
  std::vector<Record> sure_rows(double least) const;
};

/// Has `options.teacher` label `options.unlabelled`. A text that is among `labelled`, or that the
/// teacher refuses, is left out. Throws Error and its kinds.
TeacherLabels ask_teacher(const TrainingOptions& options, const std::vector<Record>& labelled);

}  // namespace espalier
