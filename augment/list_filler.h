#pragma once

#include <random>
#include <string>
#include <vector>

#include "augment/rule_index.h"
#include "records/record.h"
#include "text/utterance.h"

namespace espalier {

/// Gives training rows the lists that an ontology leaves empty for each request to fill, such as a
/// household's rooms and devices. A model then learns to tell those slots apart by their lists.
class ListFiller {
 public:
  /// `share` is how often a row's value is put in its list.
  ListFiller(const Ontology& ontology, double share);

  /// Adds to the lists of `record`, which is located, its values and a few decoys. A list that it
  /// has already stays as it is.
  void fill(Record& record, std::mt19937_64& random) const;

 private:
  RuleIndex rules_;
  std::vector<std::string> names_;
  double share_;
};

}  // namespace espalier
