#include "values/first_words.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "text/word_map.h"

namespace espalier::values {
namespace {

/// So that few words of an utterance share a slot with one that begins a rule.
constexpr std::size_t slots_per_word = 8;

thread_local std::vector<const std::vector<std::string>*> consulted;
thread_local boost::unordered_flat_set<std::size_t> noted;

}  // namespace

const std::string_view FirstWords::probe = "zzz";

void FirstWords::report(const std::vector<std::string>& first_words) {
  if (std::ranges::count(consulted, &first_words) == 0) {
    consulted.push_back(&first_words);
  }
}

void FirstWords::note(std::string_view entry) {
  while (!entry.empty()) {
    const std::string_view word = first_word(entry);
    noted.insert(WordHash()(word));
    entry = word.empty() ? entry.substr(1) : std::string_view(word.end(), entry.end());
  }
}

boost::unordered_flat_set<std::size_t> FirstWords::take_noted() {
  return std::exchange(noted, {});
}

FirstWords::FirstWords(std::span<const Trial> rules) {
  std::vector<std::pair<std::string_view, std::uint32_t>> openings;
  for (std::size_t index = 0; index < rules.size(); ++index) {
    consulted.clear();
    rules[index](probe);
    for (const std::vector<std::string>* words : consulted) {
      for (const std::string& word : *words) {
        if (!word.empty()) {
          openings.emplace_back(word, 1U << index);
        }
      }
    }
  }
  rules_.resize(std::bit_ceil(slots_per_word * (openings.size() + 1)));
  shift_ = 32 - std::countr_zero(rules_.size());
  for (const auto& [word, rule] : openings) {
    rules_[slot_of(word)] |= rule;
  }
}

}  // namespace espalier::values
