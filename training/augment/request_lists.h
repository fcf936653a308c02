#pragma once

#include <random>
#include <string>
#include <vector>

#include "records/record.h"
#include "text/utterance.h"
#include "training/augment/rule_index.h"

namespace espalier {

/// Gives training rows the lists that an ontology leaves empty for each request to fill, such as a
/// household's rooms and devices. A model then learns to tell those slots apart by their lists.
class RequestLists {
 public:
  /// `share` is how often a row's value is put in its list.
  RequestLists(const Ontology& ontology, double share, TokenizerVersion version);

  /// Adds to the lists of `record`, which is located, its values and a few decoys. A list that it
  /// has already stays as it is.
  void fill(Record& record, std::mt19937_64& random) const;

 private:
  RuleIndex rules_;
  std::vector<std::string> names_;
  double share_;
  TokenizerVersion version_;
};

}  // namespace espalier
