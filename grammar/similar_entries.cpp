#include "grammar/similar_entries.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace espalier {
namespace {

/// A span that is less likely than this to mean an entry is not offered.
constexpr double least_probability = 0.05;
constexpr double least_log_odds = -3;
/// An entry with at least this share of the best one's odds is a candidate too.
constexpr double near_tie = 0.7;
/// Of the forms that are compared with one span.
constexpr std::size_t most_compared = 6;
/// Past so many forms, pairs of consonants would each have too many.
constexpr std::size_t most_forms_for_pairs = 4096;
/// So few must all be the same.
constexpr std::size_t fewest_phones = 2;
/// In log-odds. By so much, an entry of another list is plainly what some words are.
constexpr double clear_lead = 2;

bool begins_with_letter(std::string_view token) {
  return static_cast<unsigned char>(token.front()) >= 'a';
}

bool overlap(TokenSpan a, TokenSpan b) {
  return a.first <= b.last && b.first <= a.last;
}

/// Gives the entries of each span and list their shares, and keeps the best and its near ties.
void keep_likeliest(std::vector<SimilarSpan>& found) {
  const auto group = [](const SimilarSpan& each) { return std::pair(each.span, each.list); };
  std::ranges::sort(found, {}, [&](const SimilarSpan& each) {
    return std::tuple(group(each), -each.log_odds, each.entry);
  });
  std::vector<SimilarSpan> kept;
  for (auto best = found.begin(), next = best; best != found.end(); best = next) {
    const std::size_t first = kept.size();
    double all = std::exp(-best->log_odds);
    double tied = 0;
    for (; next != found.end() && group(*next) == group(*best); ++next) {
      if (std::ranges::count(best, next, next->entry, &SimilarSpan::entry) == 0) {
        const double odds = std::exp(next->log_odds - best->log_odds);
        all += odds;
        tied += odds >= near_tie ? odds : 0;
        kept.insert(kept.end(), odds >= near_tie ? 1 : 0, *next);
      }
    }
    kept.resize(tied / all >= least_probability ? kept.size() : first);
    for (SimilarSpan& each : std::span(kept).subspan(first)) {
      each.probability = tied / all;
    }
  }
  found = std::move(kept);
}

/// Drops each span that is only a worse cut, or a much worse reading, of the words of another.
void drop_worse_cuts(std::vector<SimilarSpan>& found) {
  const std::vector<SimilarSpan> all = found;
  std::erase_if(found, [&](const SimilarSpan& own) {
    return std::ranges::any_of(all, [&](const SimilarSpan& other) {
      const bool holds_it = other.span.first <= own.span.first && own.span.last <= other.span.last;
      if (other.span == own.span) {
        return other.log_odds > own.log_odds + clear_lead;
      }
      return other.list == own.list && overlap(other.span, own.span) &&
             other.log_odds > own.log_odds && (other.entry == own.entry || holds_it);
    });
  });
}

}  // namespace

SimilarEntries::SimilarEntries(std::shared_ptr<const Likeness> likeness, Likeness::Owner owner,
                               std::span<const ValueList* const> lists)
    : likeness_(std::move(likeness)), owner_(owner), list_sizes_(lists.size()) {
  for (int place = 0; place < std::ssize(lists); ++place) {
    if (lists[place] == nullptr) {
      continue;
    }
    list_sizes_[place] = static_cast<int>(lists[place]->entries.size());
    boost::unordered_flat_map<std::string_view, int> numbers;
    for (const ListEntry& entry : lists[place]->entries) {
      if (!fold(entry.value).empty()) {
        const auto [known, is_new] = numbers.emplace(entry.value, values_.size());
        if (is_new) {
          values_.push_back(entry.value);
        }
        add_form(entry.value, place, known->second);
        for (const std::string& synonym : entry.synonyms) {
          add_form(synonym, place, known->second);
        }
      }
    }
  }
  std::ranges::sort(bags_);
  index_grams();
}

void SimilarEntries::add_form(const std::string& text, int list, int entry) {
  const Utterance words(text);
  std::string phones = likeness_->phones().of(words.folded());
  if (phones.size() < fewest_phones || phones.size() > Phones::most) {
    return;
  }
  std::uint64_t bag = 0;
  bool is_bag = true;
  for (int token = 0; token < words.size(); ++token) {
    const std::string_view word = words.folded({token, token});
    const std::uint64_t stem = WordHash()(likeness_->stem(word));
    stems_.insert(stem);
    if (owner_ == Likeness::Owner::ontology && !likeness_->phones().is_pinyin()) {
      own_words_.insert(WordHash()(word));
    }
    bag += stem;
    // Order is the meaning of "left to right", and of Chinese characters.
    is_bag &= begins_with_letter(word) && word.size() > 2 && words.tokens()[token].after_space &&
              word != "from" && !likeness_->is_link(word);
  }
  if (is_bag) {
    bags_.emplace_back(bag, forms_.size());
  }
  most_tokens_ = std::max(most_tokens_, words.size());
  most_phones_ = std::max(most_phones_, phones.size());
  forms_.push_back({words.folded(), std::move(phones), list, entry});
  if (words.size() > 1) {
    first_words_.insert(WordHash()(words.folded({0, 0})));
    last_words_.insert(WordHash()(words.folded({words.size() - 1, words.size() - 1})));
  }
}

std::vector<std::uint32_t> SimilarEntries::grams_of(std::string_view phones) const {
  // Pinyin's vowels tell as much as its consonants.
  const std::string consonants =
      '^' + (likeness_->phones().is_pinyin() ? std::string(phones) : Phones::skeleton(phones)) +
      '$';
  const std::size_t size = forms_.size() > most_forms_for_pairs ? 3 : 2;
  std::vector<std::uint32_t> grams;
  grams.reserve(consonants.size());
  for (std::size_t at = 0; at + size <= consonants.size(); ++at) {
    std::uint32_t gram = 0;
    for (const unsigned char phone : std::string_view(consonants).substr(at, size)) {
      gram = (29 * gram) + phone;
    }
    grams.push_back(gram % (gram_starts_.size() - 1));
  }
  return grams;
}

void SimilarEntries::index_grams() {
  gram_starts_.resize(1 + std::clamp<std::size_t>((16 * forms_.size()) | 1, 61, 29 * 29 * 29));
  std::vector<std::pair<std::uint32_t, int>> all;
  for (int place = 0; place < std::ssize(forms_); ++place) {
    const std::vector<std::uint32_t> grams = grams_of(forms_[place].phones);
    gram_counts_.push_back(static_cast<std::uint8_t>(grams.size()));
    for (auto gram = grams.begin(); gram != grams.end(); ++gram) {
      if (std::find(grams.begin(), gram, *gram) == gram) {
        all.emplace_back(*gram, place);
        ++gram_starts_[*gram];
      }
    }
  }
  std::partial_sum(gram_starts_.begin(), gram_starts_.end(), gram_starts_.begin());
  postings_.resize(all.size());
  for (const auto& [gram, place] : all) {
    postings_[--gram_starts_[gram]] = place;
  }
}

std::vector<int> SimilarEntries::forms_like(std::string_view phones,
                                            std::vector<std::uint8_t>& shared) const {
  const std::vector<std::uint32_t> grams = grams_of(phones);
  // A swap or a change of one consonant spoils up to three grams.
  const int needed = std::max(1, (2 * static_cast<int>(grams.size())) / 5);
  std::vector<int> places;
  for (const std::uint32_t gram : grams) {
    for (int at = gram_starts_[gram]; at < gram_starts_[gram + 1]; ++at) {
      if (++shared[postings_[at]] == needed) {
        places.push_back(postings_[at]);
      }
    }
  }
  // By Dice's coefficient.
  std::vector<std::pair<int, int>> ranked;
  for (const int place : places) {
    const auto both = static_cast<int>(grams.size() + gram_counts_[place]);
    if (5 * shared[place] >= both) {
      ranked.emplace_back(-1000 * shared[place] / both, place);
    }
  }
  const auto last = ranked.begin() + std::min<std::ptrdiff_t>(std::ssize(ranked), most_compared);
  std::partial_sort(ranked.begin(), last, ranked.end());
  places.clear();
  std::transform(ranked.begin(), last, std::back_inserter(places),
                 [](const auto& each) { return each.second; });
  std::ranges::fill(shared, 0);
  return places;
}

void SimilarEntries::weigh(const Utterance& utterance, TokenSpan span,
                           std::vector<std::uint8_t>& shared,
                           std::vector<SimilarSpan>& found) const {
  const std::string phones = likeness_->phones().of(utterance.folded(span));
  if (phones.size() < fewest_phones || phones.size() > std::min(most_phones_ + 4, Phones::most)) {
    return;
  }
  for (const int place : forms_like(phones, shared)) {
    const Form& form = forms_[place];
    const int entries = list_sizes_[form.list];
    const int furthest = phones.size() == fewest_phones
                             ? 0
                             : likeness_->furthest(std::min(phones.size(), form.phones.size()),
                                                   entries, least_log_odds);
    if (Phones::distance(phones, form.phones, furthest) > furthest) {
      continue;
    }
    if (const auto log_odds =
            likeness_->by_sound(utterance, span, form.folded, entries, owner_, least_log_odds)) {
      found.push_back({span, form.list, form.entry, *log_odds});
    }
  }
}

void SimilarEntries::find_by_sound(const Utterance& utterance, std::span<const Word> words,
                                   std::vector<SimilarSpan>& found) const {
  // A recogniser may have made a short word of a syllable of a name that it does not know.
  const std::size_t longest_syllable = owner_ == Likeness::Owner::request ? 6 : 0;
  const auto may_be_edge = [&](int token, const auto& edges_of_forms) {
    const std::string_view word = utterance.folded({token, token});
    return words[token].is_rare ||
           (words[token].is_in_a_form && edges_of_forms.contains(WordHash()(word))) ||
           (begins_with_letter(word) && word.size() <= longest_syllable);
  };
  const auto is_barrier = [&](int token) {
    return !words[token].is_in_a_form && begins_with_letter(utterance.folded({token, token}));
  };
  std::vector<std::uint8_t> shared;
  const int most_tokens = most_tokens_ + (likeness_->phones().is_pinyin() ? 0 : 2);
  // Each span is taken at its first rare word.
  for (int rare = 0, earliest = 0; rare < utterance.size(); ++rare) {
    // The "sauce" of a menu's "hot sauce" was heard rightly, though it sounds like its "swiss".
    if (!words[rare].is_rare || own_words_.contains(WordHash()(utterance.folded({rare, rare})))) {
      continue;
    }
    shared.resize(forms_.size());
    for (int first = rare; first >= std::max(earliest, rare - most_tokens + 1); --first) {
      const int past = may_be_edge(first, first_words_) ? first + most_tokens : 0;
      for (int last = rare; last < std::min(utterance.size(), past); ++last) {
        if (may_be_edge(last, last_words_)) {
          weigh(utterance, {first, last}, shared, found);
        } else if (is_barrier(last)) {
          break;
        }
      }
      if (past == 0 && is_barrier(first)) {
        break;
      }
    }
    earliest = rare + 1;
  }
}

void SimilarEntries::find_by_words(const Utterance& utterance, std::span<const Word> words,
                                   std::vector<SimilarSpan>& found) const {
  for (int first = 0; first < utterance.size(); ++first) {
    std::uint64_t bag = 0;
    const int past = std::min(utterance.size(), first + most_tokens_ + 2);
    for (int last = first; words[first].is_in_a_form && last < past; ++last) {
      if (last > first && likeness_->is_link(utterance.folded({last, last}))) {
        continue;
      }
      if (!words[last].is_in_a_form) {
        break;
      }
      bag += words[last].stem;
      for (const auto& [sum, place] :
           std::ranges::equal_range(bags_, bag, {}, &std::pair<std::uint64_t, int>::first)) {
        const Form& form = forms_[place];
        if (form.folded == utterance.folded({first, last}) ||
            (first == last && !words[last].is_rare)) {
          continue;
        }
        if (const auto log_odds = likeness_->by_words(utterance, {first, last}, form.folded)) {
          found.push_back({{first, last}, form.list, form.entry, *log_odds});
        }
      }
    }
  }
}

std::vector<SimilarSpan> SimilarEntries::find(const Utterance& utterance) const {
  std::vector<SimilarSpan> found;
  if (forms_.empty()) {
    return found;
  }
  std::vector<Word> words(utterance.size());
  for (int token = 0; token < utterance.size(); ++token) {
    const std::string_view word = utterance.folded({token, token});
    const std::uint64_t stem = WordHash()(likeness_->stem(word));
    words[token] = {stem, stems_.contains(stem), likeness_->is_rare(utterance, token, owner_)};
  }
  find_by_sound(utterance, words, found);
  find_by_words(utterance, words, found);
  keep_likeliest(found);
  drop_worse_cuts(found);
  return found;
}

}  // namespace espalier
