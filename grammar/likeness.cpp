#include "grammar/likeness.h"

#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <cmath>

#include "io/strings.h"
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

/// "Unlock" is no way of saying "lock", nor "decrease" of saying "increase".
bool are_opposites(std::string_view a, std::string_view b) {
  constexpr std::array prefixes = {"",    "un", "non", "no", "not", "de",
                                   "dis", "in", "im",  "en", "anti"};
  constexpr std::size_t shortest_root = 3;
  const auto root = [](std::string_view word, std::string_view prefix) {
    word.remove_prefix(word.starts_with(prefix) ? prefix.size() : word.size());
    return word.substr(word.starts_with(' ') || word.starts_with('-') ? 1 : 0);
  };
  for (const std::string_view one : prefixes) {
    for (const std::string_view other : root(a, one).size() >= shortest_root
                                            ? std::span(prefixes)
                                            : std::span<const char* const>()) {
      if (one != other && root(a, one) == root(b, other)) {
        return true;
      }
    }
  }
  return false;
}

}  // namespace

Likeness::Likeness(const std::string& language, const CommonWords& words)
    : phones_(language),
      reader_(ValueReader::of(language)),
      links_(values::word_set(links_of(language))) {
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
    const bool is_lone_letter = word.size() == 1 && word != "s" && word != "o" &&
                                word.front() >= 'b' && word.front() <= 'z';
    if (is_lone_letter || word.find_first_of("0123456789+#%") != std::string_view::npos) {
      codes.append(word).append(" ");
    }
  }
  return codes;
}

std::optional<double> Likeness::by_sound(const Utterance& said, TokenSpan span,
                                         const std::string& form, int entries, Owner owner) const {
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
  bool has_rare_word = false;
  // A model has not met a request's entries, so even a common word may be the rest of one.
  const TokenSpan judged = owner == Owner::request ? span : own;
  for (int token = judged.first; token <= judged.last; ++token) {
    has_rare_word |= !is_common(said.folded({token, token}), owner);
  }
  const std::string_view own_words = own.first <= own.last ? said.folded(own) : "";
  const std::string_view other_words = other.first <= other.last ? entry.folded(other) : "";
  if (own_words.empty() && other_words == "'s") {
    return of_the_same_words;
  }
  if (!has_rare_word || own_words.empty() || other_words.empty() ||
      are_opposites(own_words, other_words) || codes_in(said.part(span)) != codes_in(entry)) {
    return std::nullopt;
  }
  const std::string heard = phones_.of(own_words);
  const std::string meant = phones_.of(other_words);
  if (std::max(heard.size(), meant.size()) > Phones::most) {
    return std::nullopt;
  }
  return log_odds(std::min(heard.size(), meant.size()), own != span,
                  Phones::distance(heard, meant, 10 * Phones::most), entries);
}

std::optional<double> Likeness::by_words(const Utterance& said, TokenSpan span,
                                         const std::string& form) const {
  // Jan and Jane have one stem, but neither is the other's plural.
  const bool is_other_word =
      span.first == span.last && said.folded(span).ends_with('s') == form.ends_with('s');
  if (is_other_word || codes_in(said.part(span)) != codes_in(Utterance(form))) {
    return std::nullopt;
  }
  return of_the_same_words;
}

}  // namespace espalier
