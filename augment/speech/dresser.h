#pragma once

#include <random>
#include <set>
#include <string>
#include <unordered_set>
#include <vector>

#include "augment/config.h"
#include "augment/speech/plan.h"
#include "augment/speech/real_rows.h"

namespace espalier {

/// Gives rows the wording that changes no meaning: fillers, asides, politeness, a name called out
/// and closing punctuation. Every row gets each at one rate, whatever its label, so that a model
/// can tell nothing by them.
class Dresser {
 public:
  /// `real` is made of `located`, and must outlive it.
  Dresser(const std::vector<Record>& located, RealRows& real);

  /// The result knows its `dressing`, unless its closing marks tell it from another row.
  Record dress(Record row, const AugmentConfig& config, std::mt19937_64& random);

 private:
  /// Rewords `row` by a rule of the phrases, unless that would change its meaning. Returns where
  /// its parts went, if it did.
  std::optional<Placements> reword(Record& row, std::string_view rule, std::mt19937_64& random);
  /// The salutations and sign-offs at the ends of `row`, whoever put them there.
  Dressing politeness_of(const Record& row) const;
  void call_out(Record& row, std::mt19937_64& random);
  bool changes_meaning(const Sentence& plain, const SyntheticRow& made, std::string_view rule);
  void lead_in(Record& row, std::mt19937_64& random) const;
  void close(Record& row, std::mt19937_64& random) const;

  RealRows& real_;
  /// The names that only out-of-scope rows call out.
  std::vector<std::string> names_;
  /// What each row ends with after its last word.
  std::vector<std::string> closing_marks_;
  /// The rows that have an intent, as keys.
  std::unordered_set<std::string> requests_;
  /// The keys of rows that differ in their labels, and otherwise only in their closing marks.
  std::set<std::string> told_by_marks_;
};

/// The code points of `row` that are not its dressing.
Offsets undressed(const Record& row);

}  // namespace espalier
