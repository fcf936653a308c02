#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "espalier/ontology.h"
#include "grammar/likeness.h"

namespace espalier {

/// Some words that may have been meant as an entry.
struct SimilarSpan {
  TokenSpan span;
  /// The places of its list, and of the entry among those of all the lists.
  int list = 0;
  int entry = 0;
  double log_odds = 0;
  /// The probability that this entry was meant, or one of those that nearly tie with it.
  double probability = 0;
};

/// Finds the entries of some lists that an utterance's words sound like, misspell or inflect, or
/// have in another order. Threads may share one.
class SimilarEntries {
 public:
  /// Any of `lists` may be null, and is then passed over.
  SimilarEntries(std::shared_ptr<const Likeness> likeness, Likeness::Owner owner,
                 std::span<const ValueList* const> lists);

  /// For each span and list, the likeliest entry and then any that nearly tie with it.
  std::vector<SimilarSpan> find(const Utterance& utterance) const;

  /// Whether an entry of several words begins with the folded `word`.
  bool has_longer(std::string_view word) const { return first_words_.contains(WordHash()(word)); }

  const std::string& value_of(int entry) const { return values_[entry]; }

 private:
  /// One way of saying an entry.
  struct Form {
    std::string folded;
    std::string phones;
    int list;
    int entry;
  };

  /// What is known of a token of an utterance.
  struct Word {
    std::uint64_t stem;
    bool is_in_a_form;
    bool is_rare;
  };

  void add_form(const std::string& text, int list, int entry);
  void index_grams();
  /// The runs of consonants by which the forms that sound like `phones` are found.
  std::vector<std::uint32_t> grams_of(std::string_view phones) const;
  /// The few forms that have the most of those.
  std::vector<int> forms_like(std::string_view phones, std::vector<std::uint8_t>& shared) const;

  void find_by_sound(const Utterance& utterance, std::span<const Word> words,
                     std::vector<SimilarSpan>& found) const;
  void weigh(const Utterance& utterance, TokenSpan span, std::vector<std::uint8_t>& shared,
             std::vector<SimilarSpan>& found) const;
  void find_by_words(const Utterance& utterance, std::span<const Word> words,
                     std::vector<SimilarSpan>& found) const;

  std::shared_ptr<const Likeness> likeness_;
  Likeness::Owner owner_;
  std::vector<std::string> values_;
  std::vector<int> list_sizes_;
  std::vector<Form> forms_;
  int most_tokens_ = 0;
  std::size_t most_phones_ = 0;
  /// Each gram's forms are a run of `postings_`, which begins at its place in `gram_starts_`.
  std::vector<int> gram_starts_;
  std::vector<int> postings_;
  /// How many grams each form has.
  std::vector<std::uint8_t> gram_counts_;
  /// The hashes of the stems of the forms' words, and the forms by the sum of theirs.
  boost::unordered_flat_set<std::uint64_t> stems_;
  /// Of the words of the forms, if those are the ontology's and have spaces between them.
  boost::unordered_flat_set<std::uint64_t> own_words_;
  std::vector<std::pair<std::uint64_t, int>> bags_;
  /// The hashes of the words at the edges of the forms that have several.
  boost::unordered_flat_set<std::uint64_t> first_words_;
  boost::unordered_flat_set<std::uint64_t> last_words_;
};

}  // namespace espalier
