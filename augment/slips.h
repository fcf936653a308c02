#pragma once

#include <map>
#include <random>
#include <string>
#include <vector>

#include "augment/phrases.h"
#include "grammar/phones.h"
#include "records/record.h"

namespace espalier {

/// Gives rows the mistakes that a speech recogniser or a typist makes. Their labels stay.
class Slips {
 public:
  /// Homophones are drawn from the words of `rows`.
  Slips(const std::vector<Record>& rows, const Phrases& phrases);

  /// Makes a slip in a located `row`, outside its dressing. Returns whether it found one to make.
  bool make_one(Record& row, std::mt19937_64& random) const;

  /// `name` as it might be written by one who does not know it.
  std::string misheard(const std::string& name, std::mt19937_64& random) const;

 private:
  /// What the folded `word` becomes, which may be itself.
  std::string slipped(const std::string& word, bool is_in_value, std::mt19937_64& random) const;
  std::string homophone(const std::string& word, std::mt19937_64& random) const;

  Phones phones_;
  std::map<std::string, std::vector<std::string>> by_sound_;
  /// By each word of the phrases' `misheard_as`, those of its group.
  std::map<std::string, std::vector<std::string>> confusions_;
  std::vector<std::string> small_words_;
};

}  // namespace espalier
