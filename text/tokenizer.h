#pragma once

#include <functional>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <string_view>

#include "text/utterance.h"
#include "text/vocabulary.h"

namespace espalier {

/// A training text, and where its values were said.
struct LabelledText {
  std::string_view text;
  std::vector<Offsets> spans;
};

/// How one model cuts texts into tokens: its version's rules, and what its training rows showed.
struct Tokenizer {
  /// Whether folded words are an entry of a list.
  using IsListed = std::function<bool(std::string_view)>;
  using Words = std::set<std::string, std::less<>>;

  TokenizerVersion version = TokenizerVersion::latest;

  // Only for the second version.
  /// Whether a span may have an edge between the "dh" and the "8" of "dh8".
  bool cuts_after_letters = false;
  /// The same between the "21" and the "c" of "21c".
  bool cuts_after_digits = false;
  /// Parts of compounds that are tokens of their own, such as "keller" and "licht".
  Words beginnings = {};
  Words endings = {};
  /// Whether an entry of a list is a token of its own at either end of an unknown word.
  bool cuts_at_entries = false;
  /// Endings of a letter or two that may follow such an entry, as the "s" of "des Kellers" does.
  Words inflections = {};
  /// The words that are not unknown. Null unless `cuts_at_entries`.
  std::shared_ptr<const Vocabulary> known_words = nullptr;

  static Tokenizer of_format_1() { return {TokenizerVersion::first}; }

  /// From what `print` gave. Throws ModelError.
  static Tokenizer parse(std::string_view stored);
  /// All but `known_words`, as JSON.
  std::string print() const;

  /// The same rules, with nothing learnt.
  Tokenizer untrained() const { return {version}; }

  /// `text` by the rules alone, and with no limit on its length.
  Utterance uncut(std::string text) const { return Utterance(std::move(text), version); }

  /// Takes the latest rules, unless they would split one of a model's `words`.
  void update_rules(std::span<const std::string> words);

  /// Each adds the places at which the spans of `rows` have their edges. In a language that
  /// `has_compounds`, entries are cut out of words even if no row shows that.
  void learn_compounds(std::span<const LabelledText> rows, bool has_compounds = false);
  void learn_codes(std::span<const LabelledText> rows);

  /// `text` as the model sees it. Throws InputError if it is not UTF-8, or is past the limit on
  /// bytes or on tokens.
  Utterance operator()(const std::string& text, const IsListed& is_listed = {}) const;

 private:
  /// The bytes of the token `at` before its first cut, or 0 if it stays whole.
  std::size_t first_cut(const Utterance& utterance, int at, const IsListed& is_listed) const;
  std::size_t cut_at_entry(const Utterance& utterance, int at, const IsListed& is_listed) const;
};

}  // namespace espalier
