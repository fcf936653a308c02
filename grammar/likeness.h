#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "grammar/common_words.h"
#include "grammar/phones.h"
#include "values/reader.h"

namespace espalier {

/// Judges whether some words were meant as a list's entry, and were misheard, mistyped or
/// inflected. Its results are log-odds against their being something that is not listed.
class Likeness {
 public:
  /// Whose lists are matched.
  enum class Owner : std::uint8_t { request, ontology };

  Likeness(const std::string& language, const CommonWords& words);

  const Phones& phones() const { return phones_; }

  /// Whether `token` is a word that may not be what was said.
  bool is_rare(const Utterance& said, int token, Owner owner) const;

  /// Whether `word` may join those of an entry that is said in another order.
  bool is_link(std::string_view word) const { return links_.contains(word); }

  /// `word` without what its plural would change.
  std::string_view stem(std::string_view word) const;

  /// The furthest that a form can be from so many `phones`, and still have `log_odds` among so
  /// many `entries`.
  int furthest(std::size_t phones, int entries, double log_odds) const;

  /// For `span` of `said` and the folded `form` of one of so many `entries`. Nothing if that is
  /// under `least`, or they differ in a way that changes the meaning.
  std::optional<double> by_sound(const Utterance& said, TokenSpan span, const std::string& form,
                                 int entries, Owner owner, double least) const;

  /// The same, where the two have the same stems.
  std::optional<double> by_words(const Utterance& said, TokenSpan span,
                                 const std::string& form) const;

 private:
  double log_odds(std::size_t phones, bool shares_a_word, int distance, int entries) const;
  bool is_real(std::string_view word) const;
  bool are_opposites(std::string_view a, std::string_view b) const;
  /// The numbers, signs and lone letters of `text`, none of which may differ.
  std::string codes_in(const Utterance& text) const;

  Phones phones_;
  const ValueReader& reader_;
  /// For each, the first Owner to whom it is common.
  WordMap<Owner> common_;
  values::WordSet links_;
  /// Sorted, with a space on each side of every word. Few requests need it, so it has no index.
  std::string real_;
};

}  // namespace espalier
