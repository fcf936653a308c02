#pragma once

#include <map>
#include <string>
#include <vector>

#include "espalier/error.h"

namespace espalier {

/// The words that a model has met, by what they were used for. All are folded. A string of words
/// has a space between them, which loads faster than a list would.
struct KnownWords {
  /// By domain and intent, the words that its rows have outside their values. An intent that is not
  /// here explains any word, so a model that has none accounts for no word.
  std::map<std::string, std::map<std::string, std::string>> of_intents;
  /// The vocabulary's words that some value has.
  std::string of_values;
  /// The words of the language's phrases, which say nothing of a sentence's topic.
  std::string general;
  /// In pairs: a word, and a word of an intent that means much the same.
  std::string similar;
  /// Phrases that may come with any request: "please", "and then".
  std::vector<std::string> neutral;
  /// Phrases that take back the words before them: "no wait".
  std::vector<std::string> repairs;
  /// Phrases that set aside the words after them: "not", "instead of".
  std::vector<std::string> denials;

  bool operator==(const KnownWords&) const = default;
};

}  // namespace espalier
