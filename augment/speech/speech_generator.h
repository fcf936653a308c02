#pragma once

#include <deque>
#include <optional>
#include <random>
#include <vector>

#include "augment/config.h"
#include "augment/speech/partners.h"
#include "augment/speech/real_rows.h"

namespace espalier {

/// From rows that are plain, single requests, makes the speech that they lack: negations,
/// corrections, shared verbs and the rest. docs/speech.md describes each kind.
class SpeechGenerator {
 public:
  /// `located` is as `locate` leaves it.
  SpeechGenerator(const std::vector<Record>& located, const Ontology& ontology, Phrases phrases);
  SpeechGenerator(const SpeechGenerator&) = delete;

  /// Of each kind, its share of `real_rows`, or fewer if the rows do not lend themselves
  /// to it.
  std::vector<Record> make(const AugmentConfig& config, std::size_t real_rows,
                           std::mt19937_64& random);

 private:
  /// A plan, and the rule of the phrases that words it.
  struct Sketch {
    Plan plan;
    std::string_view rule;
    /// Whether it is dropped where real rows use its phrase, as one that means no action always is.
    bool yields = false;
  };

  using Draft = std::optional<Sketch>;
  struct Kind;

  std::optional<Record> try_once(const Kind& kind, std::mt19937_64& random);
  bool contradicts_real_rows(const SyntheticRow& made, const Sketch& sketch);

  /// The slots in the words that are its own, less those that take several values.
  std::set<std::string> single_slots_of(const Excerpts& aligned) const;
  /// An article is the sign of an object. Other words pass now and then, since speakers drop it.
  bool may_be_object(const Sentence& sentence, WordRange words, std::mt19937_64& random) const;

  /// `lead` beside `count` others that differ from it in one value, or share its verb.
  std::optional<Plan> variations(const Sentence& lead, int count, std::mt19937_64& random);
  /// `lead` as {request}, and another that means something else as {other}, aligned if they can be.
  std::optional<Plan> pair(const Sentence& lead, std::mt19937_64& random);
  /// `lead`, and a command that does something else to one of its objects.
  std::optional<Plan> on_one_object(const Sentence& lead, std::mt19937_64& random) const;
  /// One intent with the values of all of `plan`, if they are of one slot that can be repeated.
  Draft repeated_value(Plan plan) const;

  Draft shared_verb(const Sentence& lead, std::mt19937_64& random);
  Draft shared_object(const Sentence& lead, std::mt19937_64& random);
  Draft contrast(const Sentence& lead, std::mt19937_64& random);
  Draft correction(const Sentence& lead, std::mt19937_64& random);
  Draft exception(const Sentence& lead, std::mt19937_64& random);
  Draft no_action(const Sentence& lead, std::mt19937_64& random);
  Draft question(const Sentence& lead, std::mt19937_64& random);
  Draft disfluency(const Sentence& lead, std::mt19937_64& random);
  Draft aside(const Sentence& lead, std::mt19937_64& random);

  Phrases phrases_;
  Lexicon lexicon_;
  std::vector<Sentence> sentences_;
  Partners partners_;
  RealRows real_;
  /// The sentences with other values that the present plan refers to.
  std::deque<Sentence> scratch_;
};

}  // namespace espalier
