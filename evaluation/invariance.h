#pragma once

#include <string>
#include <vector>

#include "evaluation/accuracy.h"

namespace espalier {

class Engine;
class Phrases;

/// What one kind of dressing, which must not matter, does to a model's frames.
struct Invariance {
  /// `question_mark`, `name` or `please`.
  std::string dressing;
  /// Of the rows that could be dressed so.
  Tally changed = {};
  /// The first few of those, as they were dressed.
  std::vector<std::string> examples = {};
};

/// Parses each of `rows` as it is and in each dressing that `phrases` have. Labels play no part,
/// and the same rows are always dressed the same.
std::vector<Invariance> check_invariance(const Engine& engine, const std::vector<Record>& rows,
                                         const Phrases& phrases, int threads);

/// One line for a person to read.
std::string describe(const Invariance& invariance);

}  // namespace espalier
