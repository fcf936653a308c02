#pragma once

#include <map>
#include <set>
#include <string>
#include <unordered_set>
#include <vector>

#include "augment/speech/traits.h"

namespace espalier {

/// What the real rows say. A synthetic row is dropped where it would teach otherwise.
class RealRows {
 public:
  /// `located` is as `locate` leaves it.
  RealRows(const std::vector<Record>& located, Ontology ontology, Phrases phrases);
  RealRows(const RealRows&) = delete;

  const Ontology& ontology() const { return ontology_; }
  const Phrases& phrases() const { return phrases_; }
  const Lexicon& lexicon() const { return lexicon_; }

  /// Those that have an intent.
  const std::vector<Sentence>& sentences() const { return sentences_; }

  /// What {word} stands for: a thing that some command names.
  WordSource things(std::mt19937_64& random) const;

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

  /// Of the first intent of `sentence`.
  const IntentTraits& traits(const Sentence& sentence) const;
  /// Of a slot that was said in that intent.
  SlotTraits traits(const Sentence& sentence, const Slot& slot) const;

  /// Whether any words after `sentence` would be more of its last value, as after a task.
  bool is_open_ended(const Sentence& sentence) const;

 private:
  /// Where one phrase stands in one domain's rows.
  struct Uses {
    std::set<std::string> intents;
    /// The next two words, or as many as there are.
    std::set<std::string> followers;
    bool is_a_row = false;
  };

  const Uses& uses_of(const std::string& domain, const std::string& phrase);

  Ontology ontology_;
  Phrases phrases_;
  Lexicon lexicon_{phrases_};
  std::vector<Sentence> sentences_;
  std::vector<std::string> things_;
  std::unordered_set<std::string> keys_;
  /// By domain and intent, a line for each row, with a space on both sides of every word.
  std::map<std::string, std::map<std::string, std::string>> lines_;
  std::map<std::pair<std::string, std::string>, Uses> uses_;
  /// By domain, the slots of the intents whose rows are often questions.
  std::map<std::string, std::set<std::string>> asked_about_;
  /// By domain and intent.
  std::map<std::pair<std::string, std::string>, IntentTraits> traits_;
};

}  // namespace espalier
