#pragma once

#include <map>
#include <random>
#include <string>
#include <vector>

#include "records/record.h"

namespace espalier {

/// Makes new rows out of about half the words of each of two rows that mean the same. A model then
/// learns to add up what all the words say, rather than to know a few rows by their phrases.
class RowBlender {
 public:
  explicit RowBlender(const std::vector<Record>& rows);

  /// A row with a slot, or without an intent, stays as it is.
  Record blend(Record row, std::mt19937_64& random) const;

 private:
  /// By their frames, in brackets.
  std::map<std::string, std::vector<std::string>> texts_;
};

/// Whether the row has just one intent, and that has no slot.
bool is_bare_intent(const Record& row);

}  // namespace espalier
