#include "values/first_words.h"

#include <algorithm>

namespace espalier::values {
namespace {

std::uint64_t length_bit(std::string_view word) {
  return std::uint64_t{1} << (word.size() % 64);
}

}  // namespace

const std::string_view FirstWords::probe = "zzz";

std::vector<const std::vector<std::string>*>& FirstWords::consulted() {
  thread_local std::vector<const std::vector<std::string>*> tables;
  return tables;
}

void FirstWords::add(const std::function<void(std::string_view)>& try_rule) {
  auto& tables = consulted();
  tables.clear();
  try_rule(probe);
  std::ranges::sort(tables);
  tables.erase(std::ranges::unique(tables).begin(), tables.end());
  for (const std::vector<std::string>* words : tables) {
    for (const std::string& word : *words) {
      if (!word.empty()) {
        rules_[word] |= 1U << count_;
        lengths_[word.front() - 'a'] |= length_bit(word);
      }
    }
  }
  ++count_;
}

std::uint32_t FirstWords::rules_for(std::string_view text) const {
  const std::string_view word = first_word(text);
  if (word.empty() || text.data() == probe.data()) {
    return ~0U;
  }
  if ((lengths_[word.front() - 'a'] & length_bit(word)) == 0) {
    return 0;
  }
  const auto found = rules_.find(word);
  return found == rules_.end() ? 0 : found->second;
}

}  // namespace espalier::values
