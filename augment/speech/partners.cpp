#include "augment/speech/partners.h"

#include <algorithm>
#include <ranges>

#include "augment/edit.h"
#include "augment/sample.h"
#include "io/strings.h"
#include "io/unicode.h"

namespace espalier {
namespace {

/// How many rows are tried for the one that is most alike, and for one that has a given object.
constexpr int verb_candidates = 2;
constexpr int object_candidates = 30;
/// In words.
constexpr int longest_object = 5;

std::string intent_key(const Sentence& sentence) {
  return sentence.domain().name + '\t' + sentence.intent().name;
}

/// Of a slot that was said. Implied values may depend on its words, so they are part of it.
std::string role_of(const Sentence& sentence, const Slot& slot) {
  const int first = sentence.words_of(slot).first;
  std::vector<std::string> parts = {intent_key(sentence), slot.name,
                                    first > 0 ? sentence.words[first - 1].key : ""};
  for (const Slot& other : sentence.intent().slots) {
    if (!other.offsets || (&other != &slot && other.offsets == slot.offsets)) {
      parts.insert(parts.end(), {other.name, other.offsets ? "" : other.value});
    }
  }
  return join(parts, "\t");
}

std::ptrdiff_t shared_words(const Sentence& one, const Sentence& other) {
  const auto count = [](const auto& first, const auto& second) {
    return std::ranges::mismatch(first, second, {}, &SpokenWord::key, &SpokenWord::key).in1 -
           first.begin();
  };
  return count(one.words, other.words) +
         count(std::views::reverse(one.words), std::views::reverse(other.words));
}

}  // namespace

bool means_the_same(const Sentence& one, const Sentence& other) {
  const auto values_of = [](const Sentence& sentence) {
    std::multiset<std::pair<std::string, std::string>> values;
    for (const Slot& slot : sentence.intent().slots) {
      values.emplace(slot.name, squeeze(slot.value));
    }
    return values;
  };
  return intent_key(one) == intent_key(other) && values_of(one) == values_of(other);
}

Partners::Partners(const std::vector<Sentence>& sentences, const Lexicon& lexicon)
    : lexicon_(lexicon) {
  for (const Sentence& sentence : sentences) {
    if (sentence.record.frame.intent_count() != 1 || sentence.words.empty()) {
      continue;
    }
    all_.push_back(&sentence);
    by_intent_[intent_key(sentence)].push_back(&sentence);
    by_first_word_[sentence.words.front().key].push_back(&sentence);
    for (const Slot* slot : sentence.slots_in({0, sentence.size()})) {
      values_[role_of(sentence, *slot)].push_back(slot);
    }
    if (sentence.mood == Sentence::Mood::command) {
      commands_.push_back(&sentence);
      by_domain_[sentence.domain().name].push_back(&sentence);
      for (const SpokenWord& word : sentence.words) {
        by_word_[sentence.domain().name + '\t' + word.key].push_back(&sentence);
      }
    }
  }
}

const Sentence* Partners::one_of(const Pool& pool, std::mt19937_64& random) {
  return pool.empty() ? nullptr : pick(pool, random);
}

const Sentence* Partners::one_of(const Pools& pools, const std::string& key,
                                 std::mt19937_64& random) {
  const auto pool = pools.find(key);
  return pool == pools.end() ? nullptr : pick(pool->second, random);
}

const Sentence* Partners::with_same_domain(const Sentence& like, std::mt19937_64& random) const {
  return one_of(by_domain_, like.domain().name, random);
}

const Sentence* Partners::with_same_intent(const Sentence& like, std::mt19937_64& random) const {
  return one_of(by_intent_, intent_key(like), random);
}

const Sentence* Partners::with_same_verb(const Sentence& like, std::mt19937_64& random) const {
  const Sentence* best = nullptr;
  for (int left = verb_candidates; left > 0; --left) {
    const Sentence* other = one_of(by_first_word_, like.words.front().key, random);
    if (other != nullptr && other->mood == like.mood && !means_the_same(like, *other) &&
        (best == nullptr || shared_words(like, *other) > shared_words(like, *best))) {
      best = other;
    }
  }
  return best;
}

std::optional<Sentence> Partners::with_other_value(const Sentence& like, const Slot& slot,
                                                   std::mt19937_64& random) const {
  const Slot& donor = *pick(values_.at(role_of(like, slot)), random);
  const Offsets said = slot.offsets.value_or(Offsets{});
  Record row = like.record;
  Slot& changed = row.frame.domains[0].intents[0].slots[&slot - like.intent().slots.data()];
  changed.child = {};
  if (squeeze(donor.value) == squeeze(slot.value) || !is_free(row.frame, said) ||
      !replace(row, said, donor.raw.value_or(donor.value))) {
    return std::nullopt;
  }
  for (ValueList& list : row.lists) {
    if (std::ranges::count(list.entries, slot.value, &ListEntry::value) > 0) {
      list.entries.push_back({donor.value});
    }
  }
  changed = moved({.name = changed.name,
                   .value = donor.value,
                   .raw = donor.raw,
                   .offsets = donor.offsets,
                   .child = donor.child},
                  changed.offsets.value_or(said));
  return Sentence(std::move(row), lexicon_);
}

std::optional<Plan> Partners::with_same_object(const Sentence& like, WordRange object,
                                               std::mt19937_64& random) const {
  // Where the language has articles, an object begins with one.
  while (!lexicon_.article.empty() && lexicon_.article.at_start_of(like[object]) == 0) {
    if (object.first == 0 || object.size() == longest_object) {
      return std::nullopt;
    }
    --object.first;
  }
  if (object.size() == like.size() || !like.can_cut(object.first) || !like.can_cut(object.past)) {
    return std::nullopt;
  }
  const std::string key = like.domain().name + '\t' + like.words[object.past - 1].key;
  for (int left = object_candidates; left > 0; --left) {
    const Sentence* other = one_of(by_word_, key, random);
    if (other == nullptr) {
      break;
    }
    const auto found =
        std::ranges::search(other->words, like[object], {}, &SpokenWord::key, &SpokenWord::key);
    const int first = static_cast<int>(found.begin() - other->words.begin());
    const int past = first + object.size();
    if (!found.empty() && object.size() < other->size() && other->can_cut(first) &&
        other->can_cut(past) && !means_the_same(like, *other)) {
      const WordRange end{object.past, like.size()};
      const WordRange after{past, other->size()};
      return Plan{{&like, {{"start", {0, object.first}}, {"object", object}, {"end", end}}},
                  {other, {{"before", {0, first}}, {"object", {first, past}}, {"after", after}}}};
    }
  }
  return std::nullopt;
}

}  // namespace espalier
