#pragma once

#include <deque>
#include <optional>
#include <random>
#include <vector>

#include "augment/config.h"
#include "augment/speech/partners.h"
#include "augment/speech/real_rows.h"
#include "augment/speech/small_talk.h"

namespace espalier {

/// From rows that are plain, single requests, makes the meanings that they lack: negations,
/// corrections, conditions and the rest. docs/speech.md describes each kind. A Dresser comes after.
class SpeechGenerator {
 public:
  /// `real` must outlive it.
  explicit SpeechGenerator(RealRows& real);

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
    /// A slot that the row's intent gains, with the words of {value}.
    std::optional<Slot> gains = std::nullopt;
  };

  using Draft = std::optional<Sketch>;
  struct Kind;

  /// The row to begin from, or null if there is none.
  const Sentence* draw_lead(const Kind& kind, std::mt19937_64& random) const;
  std::optional<Record> try_once(const Kind& kind, std::mt19937_64& random);
  bool contradicts_real_rows(const SyntheticRow& made, const Sketch& sketch);

  /// Whether it asks for something to be done, however it is worded.
  bool is_request(const Sentence& sentence) const;
  /// Whether a slot that was said within `range` has that trait.
  bool has_slot(const Sentence& sentence, WordRange range, bool SlotTraits::* trait) const;
  /// The slots in the words that are its own, less those that take several values or describe.
  std::set<std::string> single_slots_of(const Excerpts& aligned) const;
  std::set<std::string> single_values_of(const Sentence& sentence) const;
  /// Whether the words that it shares with others hold a value that belongs to one thing alone.
  bool shares_a_description(const Excerpts& aligned) const;
  /// If so, "with ham, no mustard" is neither a contrast nor a correction.
  bool differs_in_what_can_be_excluded(const Plan& plan) const;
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
  /// `lead`, with one of the values that its intent's rows leave out.
  Draft exclusion(const Sentence& lead, std::string_view rule, std::mt19937_64& random) const;

  Draft shared_verb(const Sentence& lead, std::mt19937_64& random);
  Draft shared_object(const Sentence& lead, std::mt19937_64& random);
  Draft contrast(const Sentence& lead, std::mt19937_64& random);
  Draft correction(const Sentence& lead, std::mt19937_64& random);
  Draft exception(const Sentence& lead, std::mt19937_64& random);
  Draft no_action(const Sentence& lead, std::mt19937_64& random);
  Draft cancellation(const Sentence& lead, std::mt19937_64& random);
  Draft question(const Sentence& lead, std::mt19937_64& random);
  Draft condition(const Sentence& lead, std::mt19937_64& random);
  Draft quotation(const Sentence& lead, std::mt19937_64& random);

  RealRows& real_;
  const Lexicon& lexicon_;
  Partners partners_;
  SmallTalk small_talk_;
  /// The rows that have a slot for a message.
  std::vector<const Sentence*> messages_;
  /// Those whose intent has a `condition` slot.
  std::vector<const Sentence*> conditionals_;
  /// The sentences with other values that the present plan refers to.
  std::deque<Sentence> scratch_;
};

}  // namespace espalier
