#pragma once

#include <memory>
#include <random>
#include <string>

#include "augment/rule_index.h"
#include "records/record.h"
#include "text/utterance.h"
#include "values/reader.h"
#include "values/speller.h"

namespace espalier {

/// Rewrites rows as a speech recogniser might give them, so that a model goes by what a type
/// matches rather than by the few numbers that its rows have.
class SpeechStyle {
 public:
  SpeechStyle(const Ontology& ontology, const std::string& language);

  /// Gives each slot that has a bare number of its type another one from the type's range.
  void redraw_numbers(Record& record, std::mt19937_64& random) const;

  /// Writes the numbers as words, and drops the punctuation.
  void transcribe(Record& record, std::mt19937_64& random) const;

 private:
  /// The words for the number in digits, or none if the language has none.
  std::string words_for(const values::SpokenNumber& number, const Utterance& text,
                        std::mt19937_64& random) const;

  RuleIndex rules_;
  const ValueReader& reader_;
  std::shared_ptr<const Speller> speller_;
  bool english_;
};

}  // namespace espalier
