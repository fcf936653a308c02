#include "grammar/likeness.h"

#include <fmt/format.h>
#include <unicode/uchar.h>
#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "io/strings.h"
#include "io/unicode.h"
#include "ontology/value_types.h"

namespace espalier {
namespace {

// Each phone that agrees is less likely to do so by chance, and each entry gives chance another
// try. The weights were tuned on what a recogniser made of names: `./dev bench heard`, on dev.
constexpr double bias = 1.7;
constexpr double per_phone = 0.95;
constexpr double per_shared_word = 2.0;
constexpr double per_distance = 0.3;
constexpr double per_log_entries = 0.8;
/// A syllable of pinyin has about three letters, and says less than three of English do.
constexpr double per_pinyin_letter = 0.6;
/// A short list makes a name no likelier to be on it.
constexpr int fewest_entries = 10;
/// Against each common word that would have to be a syllable of the entry.
constexpr double per_common_word = 1;
/// Real words that sound otherwise are a little likelier to be meant than the entry is, at best.
constexpr double most_for_real_words = -0.3;
/// For a plural, a possessive or another order.
constexpr double of_the_same_words = 2.2;

std::string_view links_of(const std::string& language) {
  constexpr std::pair<std::string_view, std::string_view> all[] = {
      {"en", "in|of|at|the|my|our"},     {"de", "im|in|der|dem|die|das|von|vom"},
      {"nl", "in|de|het|van"},           {"fr", "de|du|des|la|le|les|dans"},
      {"es", "de|del|el|la|los|las|en"}, {"it", "di|del|della|il|la|in|nel|nella"}};
  const auto* own =
      std::ranges::find(all, base_language(language), [](const auto& each) { return each.first; });
  return own != std::end(all) ? own->second : "";
}

/// Two sayings of one name keep its first vowel, which is mostly stressed, and its last sound.
bool may_be_one_name(std::string_view a, std::string_view b, int distance) {
  const auto first_vowel = [](std::string_view phones) {
    return phones.substr(std::min(phones.find_first_of("aeiou"), phones.size()), 1);
  };
  return distance <= 5 && first_vowel(a) == first_vowel(b) && b.ends_with(a.back());
}

}  // namespace

Likeness::Likeness(const std::string& language, const CommonWords& words)
    : phones_(language),
      reader_(ValueReader::of(language)),
      links_(values::word_set(links_of(language))),
      real_(' ' + words.real + ' ') {
  // One Chinese character is as often a part of a name as a word.
  if (phones_.is_pinyin()) {
    return;
  }
  for (const auto& [list, owner] :
       {std::pair{&words.ordinary, Owner::request}, {&words.frequent, Owner::ontology}}) {
    for (const std::string_view word : split(*list, ' ')) {
      common_.emplace(word, owner);
    }
  }
}

bool Likeness::is_rare(const Utterance& said, int token, Owner owner) const {
  const std::string_view word = said.folded({token, token});
  if (static_cast<unsigned char>(word.front()) < 'a') {
    return false;
  }
  const auto found = common_.find(word);
  // In "text Mark", the capital shows a name.
  const char first = said.text({token, token}).front();
  return found == common_.end() || found->second > owner ||
         (owner == Owner::request && token > 0 && word.size() > 2 && first >= 'A' && first <= 'Z');
}

bool Likeness::is_real(std::string_view word) const {
  std::string_view rest = real_;
  while (!common_.contains(word) && rest.size() > 1) {
    const std::size_t start = rest.rfind(' ', (rest.size() - 1) / 2);
    const std::size_t end = rest.find(' ', start + 1);
    const std::string_view middle = rest.substr(start + 1, end - start - 1);
    if (middle == word) {
      return true;
    }
    rest = word < middle ? rest.substr(0, start + 1) : rest.substr(end);
  }
  return common_.contains(word);
}

/// "Unlock" is no way of saying "lock", nor "decrese" of saying "increase".
bool Likeness::are_opposites(std::string_view a, std::string_view b) const {
  constexpr std::array<std::string_view, 25> prefixes = {
      "",   "a",  "anti", "de",  "dis", "down", "east", "en",  "ex", "hyper", "hypo", "il",  "im",
      "in", "ir", "no",   "non", "not", "off",  "on",   "out", "re", "un",    "up",   "west"};
  constexpr std::size_t shortest_root = 3;
  constexpr int furthest_roots = 9;
  const auto distance = [&](std::string_view one, std::string_view other) {
    return Phones::distance(phones_.of(one), phones_.of(other), 10 * Phones::most);
  };
  const auto has = [](std::string_view word, std::string_view prefix) {
    return word.starts_with(prefix) && word.size() >= prefix.size() + shortest_root;
  };
  for (const std::string_view one : prefixes) {
    for (const std::string_view other :
         std::span(prefixes).first(has(a, one) ? prefixes.size() : 0)) {
      if (one != other && has(b, other) && (!has(b, one) || !has(a, other))) {
        const int apart = distance(a.substr(one.size()), b.substr(other.size()));
        if (apart <= furthest_roots && apart + 5 <= distance(a, b)) {
          return true;
        }
      }
    }
  }
  return false;
}

std::string_view Likeness::stem(std::string_view word) const {
  constexpr std::size_t shortest = 3;
  for (const std::string_view endings : {"s", "e", "iy"}) {
    if (phones_.is_english() && word.size() > shortest &&
        endings.find(word.back()) != std::string_view::npos) {
      word.remove_suffix(1);
    }
  }
  return word;
}

double Likeness::log_odds(std::size_t phones, bool shares_a_word, int distance, int entries) const {
  return bias +
         ((phones_.is_pinyin() ? per_pinyin_letter : per_phone) * static_cast<double>(phones)) +
         (shares_a_word ? per_shared_word : 0) - (per_distance * distance) -
         (per_log_entries * std::log(std::max(entries, fewest_entries)));
}

int Likeness::furthest(std::size_t phones, int entries, double log_odds) const {
  return static_cast<int>((this->log_odds(phones, false, 0, entries) - log_odds) / per_distance);
}

std::string Likeness::codes_in(const Utterance& text) const {
  std::string codes;
  for (const values::SpokenNumber& number : reader_.numbers(text).all) {
    codes += fmt::format("{} ", number.value);
  }
  for (int token = 0; token < text.size(); ++token) {
    const std::string_view word = text.folded({token, token});
    const bool is_last = token > 0 && token + 1 == text.size() && text.tokens()[token].after_space;
    // Elsewhere these are words, or parts of names.
    const bool is_lone = count_code_points(word) == 1 && !phones_.is_pinyin() &&
                         word.find_first_of("'-.,&!?") == std::string_view::npos &&
                         (is_last || (word.size() == 1 && word.find_first_of("aios") != 0));
    const bool is_roman =
        word.size() > 1 && word.find_first_not_of("ivx") == std::string_view::npos;
    std::size_t at = 0;
    const bool is_sign = (U_GET_GC_MASK(next_code_point(word, at)) &
                          (U_GC_N_MASK | U_GC_SC_MASK | U_GC_SM_MASK)) != 0;
    if (is_lone || is_roman || is_sign) {
      codes.append(word).append(" ");
    }
  }
  return codes;
}

std::optional<double> Likeness::by_sound(const Utterance& said, TokenSpan span,
                                         const std::string& form, int entries, Owner owner,
                                         double least) const {
  // Unlisted names share words with listed ones too, so only the rest is weighed.
  const Utterance entry(form);
  TokenSpan own = span;
  TokenSpan other{0, entry.size() - 1};
  const auto is_shared = [&](int one, int another) {
    return !phones_.is_pinyin() && own.first <= own.last && other.first <= other.last &&
           said.folded({one, one}) == entry.folded({another, another});
  };
  while (is_shared(own.first, other.first)) {
    ++own.first;
    ++other.first;
  }
  while (is_shared(own.last, other.last)) {
    --own.last;
    --other.last;
  }
  const std::string_view own_words = own.first <= own.last ? said.folded(own) : "";
  const std::string_view other_words = other.first <= other.last ? entry.folded(other) : "";
  if (own_words.empty() && other_words == "'s") {
    return of_the_same_words;
  }
  int common_words = 0;
  for (int token = own.first; token <= own.last; ++token) {
    common_words += is_rare(said, token, owner) ? 0 : 1;
  }
  // A model has not met a request's entries, so there even a common word may be part of one.
  if (owner == Owner::ontology && common_words > 0) {
    return std::nullopt;
  }
  const std::string heard = phones_.of(own_words);
  const std::string meant = phones_.of(other_words);
  const int distance = Phones::distance(heard, meant, 10 * Phones::most);
  const double found =
      log_odds(std::min(heard.size(), meant.size()), own != span, distance, entries) -
      (per_common_word * common_words);
  if (heard.empty() || meant.empty() || found < least ||
      (phones_.is_english() && are_opposites(own_words, other_words)) ||
      codes_in(said.part(span)) != codes_in(entry)) {
    return std::nullopt;
  }
  const bool is_other_word = is_real(other_words) || !may_be_one_name(heard, meant, distance);
  const bool is_doubtful = !phones_.is_pinyin() && distance > 0 && is_other_word &&
                           own.first == own.last && is_real(own_words);
  // The cap is soft, so that the nearer of two entries stays the likelier.
  return is_doubtful ? -std::log(std::exp(-found) + std::exp(-most_for_real_words)) : found;
}

std::optional<double> Likeness::by_words(const Utterance& said, TokenSpan span,
                                         const std::string& form) const {
  // Jan and Jane have one stem, but neither is the other's plural.
  const bool is_other_word =
      span.first == span.last && said.folded(span).ends_with('s') == form.ends_with('s');
  if (is_other_word || codes_in(said.part(span)) != codes_in(Utterance(form))) {
    return std::nullopt;
  }
  // With its capital, Adams is no plural of Adam.
  const char first = said.text(span).front();
  const bool is_name = span.first == span.last && span.first > 0 && first >= 'A' && first <= 'Z';
  return is_name && is_real(said.folded(span)) ? most_for_real_words : of_the_same_words;
}

}  // namespace espalier
