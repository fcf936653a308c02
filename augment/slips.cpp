#include "augment/slips.h"

#include <unicode/uchar.h>
#include <algorithm>
#include <array>
#include <set>

#include "augment/edit.h"
#include "augment/sample.h"
#include "augment/speech/dresser.h"
#include "io/strings.h"
#include "io/unicode.h"

namespace espalier {
namespace {

std::vector<std::string> letters_in(const std::string& word) {
  std::vector<std::string> letters;
  for (std::size_t at = 0, next = 0; at < word.size(); at = next) {
    next_code_point(word, next);
    letters.push_back(word.substr(at, next - at));
  }
  return letters;
}

bool is_a_word(std::string_view token) {
  std::size_t at = 0;
  return u_isalpha(next_code_point(token, at));
}

/// Two letters swapped, or one lost, doubled, or hit beside its key.
std::string mistyped(const std::string& word, std::mt19937_64& random) {
  constexpr std::string_view keys = "qwertyuiop asdfghjkl zxcvbnm";
  std::vector<std::string> letters = letters_in(word);
  if (letters.size() < 3) {
    return word;
  }
  const std::size_t at = random() % letters.size();
  const std::size_t key = keys.find(letters[at]);
  if (chance(0.45, random)) {
    std::swap(letters[at], letters[at == 0 ? 1 : at - 1]);
  } else if (letters.size() > 3 && chance(0.45, random)) {
    letters[at].clear();
  } else if (key != std::string_view::npos && chance(0.6, random)) {
    const bool is_last = key + 1 == keys.size() || keys[key + 1] == ' ';
    const bool is_first = key == 0 || keys[key - 1] == ' ';
    letters[at] = keys[is_last || (!is_first && chance(0.5, random)) ? key - 1 : key + 1];
  } else {
    letters[at] += letters[at];
  }
  return join(letters, "");
}

/// With a letter or two changed for others that can sound the same.
std::string spelt_by_ear(std::string word, std::mt19937_64& random) {
  constexpr std::array groups = {"a e o u", "i e y ee", "c k ck", "s z ss", "f ph v", "t d tt",
                                 "n m nn",  "l ll",     "r rr",   "p b",    "g j k"};
  for (int tries = 0; tries < 20; ++tries) {
    const std::vector<std::string_view> group = split(pick(groups, random), ' ');
    const std::string_view from = pick(group, random);
    const std::string_view to = pick(group, random);
    if (const std::size_t at = word.find(from, random() % word.size());
        at != std::string::npos && from != to) {
      return word.replace(at, from.size(), to);
    }
  }
  return word;
}

std::string split_in_two(const std::string& word, std::mt19937_64& random) {
  std::vector<std::string> letters = letters_in(word);
  if (letters.size() >= 6) {
    letters[1 + (random() % (letters.size() - 3))] += ' ';
  }
  return join(letters, "");
}

}  // namespace

Slips::Slips(const std::vector<Record>& rows, const Phrases& phrases)
    : phones_(phrases.language()), small_words_(phrases.list("easily_lost")) {
  constexpr std::size_t enough_rows = 20'000;
  std::set<std::string> words;
  for (std::size_t row = 0; row < rows.size(); row += 1 + (rows.size() / enough_rows)) {
    const Utterance text(rows[row].input);
    for (int at = 0; at < text.size(); ++at) {
      words.emplace(text.folded({at, at}));
    }
  }
  for (const std::string& word : words) {
    if (is_a_word(word)) {
      by_sound_[phones_.of(word)].push_back(word);
    }
  }
  for (const std::string& group : phrases.list("misheard_as")) {
    const std::vector<std::string_view> alike = split(group, ' ');
    for (const std::string_view word : alike) {
      std::ranges::copy(std::vector<std::string>(alike.begin(), alike.end()),
                        std::back_inserter(confusions_[std::string(word)]));
    }
  }
}

std::string Slips::homophone(const std::string& word, std::mt19937_64& random) const {
  const auto alike = by_sound_.find(phones_.of(word));
  return alike != by_sound_.end() ? pick(alike->second, random) : word;
}

std::string Slips::slipped(const std::string& word, bool is_in_value,
                           std::mt19937_64& random) const {
  if (phones_.is_pinyin()) {
    return homophone(word, random);
  }
  if (!is_in_value && std::ranges::count(small_words_, word) > 0 && chance(0.4, random)) {
    return "";
  }
  if (const auto group = confusions_.find(word);
      !is_in_value && group != confusions_.end() && chance(0.7, random)) {
    return pick(group->second, random);
  }
  if (chance(0.55, random)) {
    return mistyped(word, random);
  }
  if (phones_.is_english() && word.size() > 3 && chance(0.3, random)) {
    return word.ends_with('s') ? word.substr(0, word.size() - 1) : word + 's';
  }
  if (!is_in_value && !small_words_.empty() && chance(0.2, random)) {
    return pick(small_words_, random) + ' ' + word;
  }
  if (word.size() <= 3) {
    return word;
  }
  if (chance(0.3, random)) {
    return split_in_two(word, random);
  }
  return chance(0.3, random) ? homophone(word, random) : spelt_by_ear(word, random);
}

bool Slips::make_one(Record& row, std::mt19937_64& random) const {
  const Utterance text(row.input);
  const std::optional<TokenSpan> core = text.covering(undressed(row));
  for (int tries = 0; core && tries < 4; ++tries) {
    const int at = core->first + static_cast<int>(random() % (core->last - core->first + 1));
    const std::string word(text.folded({at, at}));
    const bool has_next = at < core->last && text.tokens()[at + 1].after_space;
    const bool is_merged =
        has_next && is_a_word(text.folded({at + 1, at + 1})) && chance(0.05, random);
    Offsets offsets = text.offsets({at, is_merged ? at + 1 : at});
    const bool is_in_value = has_slot_at(row.frame, offsets);
    if (!is_a_word(word) || !text.can_span({at, at}) || !is_free(row.frame, offsets)) {
      continue;
    }
    const std::string made = is_merged ? word + std::string(text.folded({at + 1, at + 1}))
                                       : slipped(word, is_in_value, random);
    if (made.empty() && has_next && text.tokens()[at].after_space) {
      offsets.end = text.offsets({at + 1, at + 1}).start;
      splice(row, offsets, "");
      return true;
    }
    if (!made.empty() && made != word && replace(row, offsets, made)) {
      return true;
    }
  }
  return false;
}

std::string Slips::misheard(const std::string& name, std::mt19937_64& random) const {
  std::string heard = fold(name);
  if (phones_.is_pinyin()) {
    std::vector<std::string> characters = letters_in(heard);
    std::string& one = characters[random() % characters.size()];
    one = homophone(one, random);
    return join(characters, "");
  }
  do {
    heard = chance(0.8, random) ? spelt_by_ear(heard, random) : mistyped(heard, random);
  } while (chance(0.3, random));
  return chance(0.15, random) ? split_in_two(heard, random) : heard;
}

}  // namespace espalier
