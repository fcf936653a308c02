#pragma once

#include <map>
#include <random>
#include <string>
#include <vector>

#include "records/record.h"
#include "text/utterance.h"

namespace espalier {

/// Makes new rows by giving a slot the words that another row said for it. A model then has to go
/// by the words around a value, as it must for a value that it has never seen.
class ValueSwapper {
 public:
  /// `located` is as `locate` leaves it.
  explicit ValueSwapper(const std::vector<Record>& located);

  /// A located row, with each of its values swapped with the probability `share`. A value that
  /// holds another, or a part of one, is not itself swapped.
  Record swap(Record record, double share, std::mt19937_64& random) const;

 private:
  /// The different texts that have played each role.
  std::map<std::string, std::vector<std::string>> texts_;
};

}  // namespace espalier
