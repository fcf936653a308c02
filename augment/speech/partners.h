#pragma once

#include <map>
#include <optional>
#include <random>
#include <string>
#include <unordered_map>
#include <vector>

#include "augment/speech/plan.h"

namespace espalier {

/// Finds rows of one intent each that go together. A function gives null or nothing where its draw
/// found no match, and another draw may.
class Partners {
 public:
  /// Both must outlive it.
  Partners(const std::vector<Sentence>& sentences, const Lexicon& lexicon);

  const Sentence* any(std::mt19937_64& random) const { return one_of(all_, random); }
  const Sentence* any_command(std::mt19937_64& random) const { return one_of(commands_, random); }

  /// A command of the same domain.
  const Sentence* with_same_domain(const Sentence& like, std::mt19937_64& random) const;
  const Sentence* with_same_intent(const Sentence& like, std::mt19937_64& random) const;

  /// A row that begins alike and means something else.
  const Sentence* with_same_verb(const Sentence& like, std::mt19937_64& random) const;

  /// `like`, with another row's value in the place of `slot`, which is one of its own.
  std::optional<Sentence> with_other_value(const Sentence& like, const Slot& slot,
                                           std::mt19937_64& random) const;

  /// `like`, as {start} {object} {end}, and a command that does something else to that object, as
  /// {before} {object} {after}. The object is the words of `object`, back to their article.
  std::optional<Plan> with_same_object(const Sentence& like, WordRange object,
                                       std::mt19937_64& random) const;

 private:
  using Pool = std::vector<const Sentence*>;
  using Pools = std::unordered_map<std::string, Pool>;

  static const Sentence* one_of(const Pool& pool, std::mt19937_64& random);
  static const Sentence* one_of(const Pools& pools, const std::string& key,
                                std::mt19937_64& random);

  const Lexicon& lexicon_;
  Pool all_;
  Pool commands_;
  Pools by_domain_;
  Pools by_intent_;
  Pools by_first_word_;
  Pools by_word_;
  /// The values that have stood in each role: a slot of an intent, after a given word.
  std::unordered_map<std::string, std::vector<const Slot*>> values_;
};

/// Whether two sentences have one intent with the same values.
bool means_the_same(const Sentence& one, const Sentence& other);

}  // namespace espalier
