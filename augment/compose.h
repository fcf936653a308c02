#pragma once

#include <map>
#include <random>
#include <string>
#include <vector>

#include "augment/phrases.h"
#include "records/record.h"

namespace espalier {

/// A row that was joined from others.
struct JoinedRow {
  Record record;
  /// Each part's code points, without its closing punctuation.
  std::vector<Offsets> parts;
  /// How many of the frame's intents each part has.
  std::vector<int> intent_counts = {};
};

/// Joins rows into utterances of several requests.
class Composer {
 public:
  /// What is joined, and how.
  enum class Style {
    /// Two to seven rows. Often no word is between them, and now and then an odd one, so that a
    /// model finds requests by what they say.
    any,
    /// Two or three, with a known connective. It is for a model that gets longer ones cut up.
    plain,
  };

  /// Of the rows without an intent, only commands under a condition are used. `rows` and `phrases`
  /// must outlive it.
  Composer(const std::vector<const Record*>& rows, const Phrases& phrases);

  bool empty() const { return all_.empty(); }

  /// `opening`, if there is one, is the first part. It must not be empty.
  JoinedRow join(Style style, std::mt19937_64& random, const Record* opening = nullptr) const;

 private:
  using Pool = std::vector<const Record*>;

  const Phrases& phrases_;
  Pool all_;
  /// Commands under a condition that no slot takes.
  Pool put_off_;
  std::map<std::string, Pool> by_domain_;
};

}  // namespace espalier
