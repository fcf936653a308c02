#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "augment/phrases.h"
#include "records/record.h"

namespace espalier {

/// What stands between two spaces, or one Chinese character.
struct SpokenWord {
  /// Folded, and without closing punctuation.
  std::string key;
  Offsets offsets;
};

std::vector<SpokenWord> spoken_words(const std::string& text);

/// A run of a sentence's words.
struct WordRange {
  int first = 0;
  int past = 0;

  int size() const { return past - first; }
};

/// The keys of `words`, with a space between them.
std::string key_of(std::span<const SpokenWord> words);

/// All that one rule of the phrases can say, to be looked for among a sentence's words.
class WordList {
 public:
  /// Empty if there is no such rule. Throws Error if the rule is no plain list.
  WordList(const Phrases& phrases, std::string_view rule);

  bool empty() const { return keys_.empty(); }

  /// How many words the longest entry at the start, or at the end, of `words` has. 0 if none is
  /// there.
  int at_start_of(std::span<const SpokenWord> words) const;
  int at_end_of(std::span<const SpokenWord> words) const;

  bool is_among(std::span<const SpokenWord> words) const;

 private:
  std::set<std::string> keys_;
  int longest_ = 0;
};

/// The words by which sentences are told apart and cut up.
struct Lexicon {
  /// They must outlive it.
  const Phrases& phrases;
  WordList lead_in{phrases, "lead_in"};
  WordList salutation{phrases, "salutation"};
  WordList sign_off{phrases, "sign_off"};
  WordList question_start{phrases, "question_start"};
  WordList question_end{phrases, "question_end"};
  WordList statement_start{phrases, "statement_start"};
  WordList article{phrases, "article"};
  WordList conjunction{phrases, "conjunction"};
  WordList universal{phrases, "universal"};
  WordList without{phrases, "without"};
  WordList pronoun{phrases, "pronoun"};
  WordList message_word{phrases, "message_word"};
  WordList time_word{phrases, "time_word"};
  WordList condition_word{phrases, "condition_word"};
};

/// A located row, as the words that are left without "please", "can you" and their like.
struct Sentence {
  enum class Mood { command, question, statement };

  Sentence(Record row, const Lexicon& lexicon);
  /// With all its words.
  explicit Sentence(Record row);

  // These two, and `slots_in`, need a row that has an intent.
  const Domain& domain() const { return record.frame.domains.front(); }
  const Intent& intent() const { return domain().intents.front(); }

  int size() const { return static_cast<int>(words.size()); }
  std::span<const SpokenWord> operator[](WordRange range) const {
    return std::span(words).subspan(range.first, range.size());
  }

  /// Of a range that is not empty.
  Offsets offsets(WordRange range) const {
    return {words[range.first].offsets.start, words[range.past - 1].offsets.end};
  }

  /// None if it is implied.
  WordRange words_of(const Slot& slot) const;

  /// Whether no slot runs from the word before `word` on into it.
  bool can_cut(int word) const;

  /// The first intent's slots that were said within `range`.
  std::vector<const Slot*> slots_in(WordRange range) const;

  Record record;
  std::vector<SpokenWord> words;
  Mood mood = Mood::command;
};

}  // namespace espalier
