#pragma once

#include <array>
#include <map>
#include <set>
#include <string>
#include <unordered_set>
#include <vector>

#include "augment/speech/sentence.h"

namespace espalier {

/// What the real rows say. A synthetic row is dropped where it would teach otherwise.
class RealRows {
 public:
  /// `sentences` are those of `rows` that have an intent.
  RealRows(const std::vector<Record>& rows, const std::vector<Sentence>& sentences,
           const Ontology& ontology, const Lexicon& lexicon);

  /// Whether one has just these words.
  bool has(const std::string& key) const { return keys_.contains(key); }

  /// Whether a row of the domain of `like` has `phrase` and then `next`, as a reminder has "don't"
  /// and "let me".
  bool has_before(const Sentence& like, const std::string& phrase, const std::string& next);

  /// Whether a row of the intent of `like` has `phrase` anywhere, or a row of its domain is just
  /// that.
  bool has_within(const Sentence& like, const std::string& phrase);

  /// Whether the domain of `like` has an intent for questions about the same slots.
  bool has_questions(const Sentence& like) const;

  /// How the rows use one slot of one intent.
  struct SlotTraits {
    bool repeated;
    /// Whether "this and that" would belong to one intent as its words: it can be repeated, or its
    /// values have conjunctions in them.
    bool takes_several;
    /// Whether it often holds a phrase of five words or more, as a message does.
    bool has_long_values;
  };

  /// Of a slot that was said in the first intent of `sentence`.
  const SlotTraits& traits(const Sentence& sentence, const Slot& slot) const;

 private:
  /// A domain's, an intent's and a slot's.
  using SlotNames = std::array<std::string, 3>;

  /// Where one phrase stands in one domain's rows.
  struct Uses {
    std::set<std::string> intents;
    /// The next two words, or as many as there are.
    std::set<std::string> followers;
    bool is_a_row = false;
  };

  const Uses& uses_of(const std::string& domain, const std::string& phrase);

  std::unordered_set<std::string> keys_;
  /// By domain and intent, a line for each row, with a space on both sides of every word.
  std::map<std::string, std::map<std::string, std::string>> lines_;
  std::map<std::pair<std::string, std::string>, Uses> uses_;
  /// By domain, the slots of the intents whose rows are often questions.
  std::map<std::string, std::set<std::string>> asked_about_;
  std::map<SlotNames, SlotTraits> traits_;
};

}  // namespace espalier
