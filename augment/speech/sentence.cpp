#include "augment/speech/sentence.h"

#include <algorithm>

#include "augment/edit.h"
#include "io/unicode.h"
#include "text/utterance.h"

namespace espalier {

std::vector<SpokenWord> spoken_words(const std::string& text) {
  const Utterance tokens(text);
  std::vector<SpokenWord> words;
  bool after_unspaced = false;
  for (int at = 0; at < tokens.size(); ++at) {
    const Token& token = tokens.tokens()[at];
    const std::string_view folded = tokens.folded({at, at});
    std::size_t byte = 0;
    const std::int32_t first = next_code_point(folded, byte);
    const bool closes = is_closing_mark(first);
    if (words.empty() || (!closes && (token.after_space || after_unspaced || is_unspaced(first)))) {
      words.push_back({"", token.offsets});
    }
    words.back().key += closes ? "" : folded;
    words.back().offsets.end = token.offsets.end;
    after_unspaced = closes ? after_unspaced : is_unspaced(first);
  }
  return words;
}

std::string key_of(std::span<const SpokenWord> words) {
  std::string key;
  for (const SpokenWord& word : words) {
    key.append(key.empty() ? "" : " ").append(word.key);
  }
  return key;
}

WordList::WordList(const Phrases& phrases, std::string_view rule) {
  for (const std::string& entry : phrases.list(rule)) {
    if (const std::vector<SpokenWord> words = spoken_words(entry); !words.empty()) {
      keys_.insert(key_of(words));
      longest_ = std::max(longest_, static_cast<int>(words.size()));
    }
  }
}

int WordList::at_start_of(std::span<const SpokenWord> words) const {
  int count = std::min(longest_, static_cast<int>(words.size()));
  while (count > 0 && !keys_.contains(key_of(words.first(count)))) {
    --count;
  }
  return count;
}

int WordList::at_end_of(std::span<const SpokenWord> words) const {
  int count = std::min(longest_, static_cast<int>(words.size()));
  while (count > 0 && !keys_.contains(key_of(words.last(count)))) {
    --count;
  }
  return count;
}

bool WordList::is_among(std::span<const SpokenWord> words) const {
  while (!words.empty() && at_start_of(words) == 0) {
    words = words.subspan(1);
  }
  return !words.empty();
}

Sentence::Sentence(Record row)
    : record(std::move(row)),
      words(spoken_words(text_at(record.input, {0, unclosed_length(record)}))) {}

Sentence::Sentence(Record row, const Lexicon& lexicon) : Sentence(std::move(row)) {
  const auto drop = [&](WordRange range) {
    const bool spare =
        range.size() > 0 && range.size() < size() && !has_slot_at(record.frame, offsets(range));
    if (spare) {
      words.erase(words.begin() + range.first, words.begin() + range.past);
    }
    return spare;
  };
  bool has_lead_in = false;
  while (drop({0, lexicon.lead_in.at_start_of(words)})) {
    has_lead_in = true;
  }
  if (drop({size() - lexicon.sign_off.at_end_of(words), size()})) {
    // The comma before it goes too.
    Record rest{text_at(record.input, {0, words.back().offsets.end}), record.frame};
    words.back().offsets.end = std::max(unclosed_length(rest), words.back().offsets.start + 1);
  }
  if (lexicon.question_start.at_start_of(words) > 0 ||
      (!has_lead_in &&
       (lexicon.question_end.at_end_of(words) > 0 || record.input.ends_with('?')))) {
    mood = Mood::question;
  } else if (lexicon.statement_start.at_start_of(words) > 0) {
    mood = Mood::statement;
  }
}

WordRange Sentence::words_of(const Slot& slot) const {
  const Offsets said = slot.offsets.value_or(Offsets{});
  const auto count_before = [&](const auto& is_before) {
    return static_cast<int>(std::ranges::partition_point(words, is_before) - words.begin());
  };
  return {count_before([&](const SpokenWord& word) { return word.offsets.end <= said.start; }),
          count_before([&](const SpokenWord& word) { return word.offsets.start < said.end; })};
}

bool Sentence::can_cut(int word) const {
  const int place = word < size() ? words[word].offsets.start : -1;
  return std::ranges::none_of(said_spans(record.frame),
                              [&](Offsets said) { return said.start < place && place < said.end; });
}

std::vector<const Slot*> Sentence::slots_in(WordRange range) const {
  std::vector<const Slot*> slots;
  for (const Slot& slot : intent().slots) {
    const WordRange own = words_of(slot);
    if (own.size() > 0 && own.first >= range.first && own.past <= range.past) {
      slots.push_back(&slot);
    }
  }
  return slots;
}

}  // namespace espalier
