#include "values/languages/spelled_numbers.h"

#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <algorithm>
#include <numeric>
#include <ranges>

#include "io/icu_status.h"
#include "io/unicode.h"
#include "text/utterance.h"

namespace espalier::values {
namespace {

constexpr int largest_small = 100;
/// Of a number's words together.
constexpr std::size_t longest_number_bytes = 400;

bool is_gap(char byte) {
  return byte == ' ' || byte == '-';
}

/// Where a style has no word, ICU writes digits.
bool is_in_words(const std::string& key) {
  return !key.empty() && key.find_first_of("0123456789") == std::string::npos;
}

/// As people type it: "dieciseis". A shorter word may be another without its accents.
std::string without_accents(const std::string& key) {
  constexpr int shortest = 6;
  if (count_code_points(key) < shortest) {
    return key;
  }
  IcuStatus status;
  icu::UnicodeString parts = icu::Normalizer2::getNFDInstance(status)->normalize(
      icu::UnicodeString::fromUTF8(key), status);
  status.assertSuccess();
  for (std::int32_t at = parts.length() - 1; at > 0; --at) {
    if (ublock_getCode(parts[at]) == UBLOCK_COMBINING_DIACRITICAL_MARKS && parts[at - 1] < 0x80) {
      parts.remove(at, 1);
    }
  }
  std::string plain;
  return fold(parts.toUTF8String(plain));
}

/// The ways to cut a key are few, unless it is the same word over and over.
constexpr int most_steps = 2000;

}  // namespace

SpelledNumbers::SpelledNumbers(std::shared_ptr<const Speller> speller, bool ordinal)
    : speller_(std::move(speller)) {
  std::vector<std::string> sources;
  for (const Speller::Style& style : speller_->styles()) {
    if (style.ordinal == ordinal) {
      styles_.push_back(style.name);
    }
    // An ordinal's first words are a cardinal's.
    if (ordinal || !style.ordinal) {
      sources.insert(style.ordinal ? sources.end() : sources.begin(), style.name);
    }
  }
  for (const std::string& style : sources) {
    for (int number = 0; number <= largest_small; ++number) {
      const std::string key = key_of(number, style);
      if (!is_in_words(key)) {
        continue;
      }
      for (const std::string& form :
           {key, without_accents(key), as_within_a_number(number, style)}) {
        pieces_[form].insert({static_cast<double>(number), number == largest_small});
        if (std::ranges::count(styles_, style) > 0) {
          small_.try_emplace(form, number);
        }
      }
    }
  }
  for (const double scale : {1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9}) {
    for (const std::string& style : sources) {
      for (const double count : {2, 1, 3, 4, 5, 6, 7, 8, 9, 11, 21}) {
        for (const double rest : {0, 1, 23, 80, 123}) {
          // Only the hundreds and the thousands have a form for each count.
          if (rest < scale && (scale <= 1e3 || (count <= 5 && rest <= 1))) {
            learn(count, scale, rest, style);
          }
        }
      }
    }
  }
}

std::string SpelledNumbers::key_of(double number, const std::string& style) const {
  std::string key = fold(speller_->spell(number, style));
  std::erase_if(key, is_gap);
  return key;
}

/// People leave off the s of "quatre-vingts", as "quatre-vingt-un" does.
std::string SpelledNumbers::as_within_a_number(double number, const std::string& style) const {
  std::string key = key_of(number, style);
  if (key.ends_with('s') && number > 20) {
    const std::string next = key_of(number + 1, style);
    key.resize(key.size() -
               (next.starts_with(key.substr(0, key.size() - 1)) && !next.starts_with(key) ? 1 : 0));
  }
  return key;
}

/// If the pieces do not yet add up to this number, the one that they lack is what stands between
/// the words for `count` and those for `rest`.
void SpelledNumbers::learn(double count, double scale, double rest, const std::string& style) {
  const double number = (count * scale) + rest;
  const std::string key = key_of(number, style);
  if (!is_in_words(key) || sums_of(key).contains(number)) {
    return;
  }
  std::string_view middle = key;
  Piece piece{number};
  for (std::size_t at = 1; rest > 0 && at < middle.size(); ++at) {
    if (sums_of(middle.substr(at)).contains(rest)) {
      middle = middle.substr(0, at);
      piece = {count * scale};
    }
  }
  piece.scale = piece.value == scale;
  for (std::size_t at = middle.size() - 1; piece.value == count * scale && at > 0; --at) {
    if (sums_of(middle.substr(0, at)).contains(count)) {
      middle.remove_prefix(at);
      piece = {scale, true};
      break;
    }
  }
  pieces_[std::string(middle)].insert(piece);
}

bool SpelledNumbers::can_begin(std::string_view key) const {
  for (std::size_t size = 1; size <= key.size(); ++size) {
    const auto found = pieces_.lower_bound(key.substr(0, size));
    if (found == pieces_.end() || !found->first.starts_with(key.substr(0, size))) {
      return false;
    }
    if (found->first.size() == size) {
      break;
    }
  }
  return !key.empty();
}

std::set<double> SpelledNumbers::sums_of(std::string_view key) const {
  std::set<double> sums;
  int steps_left = most_steps;
  add_sums(key, {}, steps_left, sums);
  return sums;
}

/// `terms` are what the pieces before `key` have come to, largest first.
void SpelledNumbers::add_sums(std::string_view key, const std::vector<double>& terms,
                              int& steps_left, std::set<double>& sums) const {
  if (key.empty()) {
    sums.insert(std::reduce(terms.begin(), terms.end()));
  }
  for (std::size_t size = 1; size <= key.size() && steps_left > 0; ++size) {
    const auto found = pieces_.lower_bound(key.substr(0, size));
    if (found == pieces_.end() || !found->first.starts_with(key.substr(0, size))) {
      return;
    }
    if (found->first.size() != size) {
      continue;
    }
    for (const auto [value, scale] : found->second) {
      std::vector<double> more = terms;
      double count = 0;
      for (; scale && !more.empty() && more.back() < value; more.pop_back()) {
        count += more.back();
      }
      // Two terms below a hundred are one piece already.
      if (more.empty() || more.back() >= largest_small || value >= largest_small) {
        more.push_back(std::max(count, 1.0) * value);
        add_sums(key.substr(size), more, --steps_left, sums);
      }
    }
  }
}

bool SpelledNumbers::spells(double number, std::string_view key) const {
  constexpr double largest = 1e15;
  return number < largest &&
         std::ranges::any_of(
             styles_,
             [&](const std::string& style) {
               // Speakers leave out the "one" of "one hundred".
               const std::string spelt = key_of(number, style);
               if (key == without_accents(spelt) || key == as_within_a_number(number, style)) {
                 return true;
               }
               return spelt.ends_with(key) &&
                      (spelt == key ||
                       sums_of(std::string_view(spelt).substr(0, spelt.size() - key.size()))
                           .contains(1));
             });
}

bool SpelledNumbers::read(std::string_view& text, double& value) const {
  const std::string_view start = text.substr(text.starts_with(' ') ? 1 : 0, longest_number_bytes);
  if (!can_begin(start.substr(0, start.find_first_of(" -")))) {
    return false;
  }
  const Utterance words(std::string(start.substr(0, find_invalid_utf8(start))));
  std::string key;
  std::vector<std::pair<std::size_t, int>> ends;
  for (int token = 0; token < words.size(); ++token) {
    if (const std::string_view word = words.folded({token, token}); !is_gap(word.front())) {
      key += word;
      ends.emplace_back(key.size(), words.tokens()[token].bytes.end);
    }
  }
  for (const auto& [size, bytes] : std::views::reverse(ends)) {
    const std::string_view some = std::string_view(key).substr(0, size);
    const auto known = small_.find(some);
    for (const double sum : known != small_.end() ? std::set{known->second} : sums_of(some)) {
      if (known != small_.end() || spells(sum, some)) {
        text.remove_prefix(start.data() - text.data() + bytes);
        value = sum;
        return true;
      }
    }
  }
  return false;
}

}  // namespace espalier::values
