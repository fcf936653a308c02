#include "grammar/compiled_lists.h"

namespace espalier {

CompiledLists::CompiledLists(const std::vector<std::string>& learnt, std::string language)
    : language_(std::move(language)) {
  for (const std::string& value : learnt) {
    learnt_.emplace(value, intern(value));
  }
}

CompiledLists::CompiledLists(const CompiledLists* below)
    : below_(below),
      language_(below->language_),
      first_value_(static_cast<int>(below->values_.size())) {}

ListRef CompiledLists::add(const ValueList& list, const EntryFilter& is_needed) {
  const int number = static_cast<int>(names_.size());
  names_.push_back(list.name);
  for (const ListEntry& entry : list.entries) {
    if (is_needed && !is_needed(entry)) {
      continue;
    }
    const ValueReader& words = reader();
    if (const ValueId value = intern(entry.value); index_.add(entry.value, value, number, words)) {
      for (const std::string& synonym : entry.synonyms) {
        index_.add(synonym, value, number, words);
      }
    }
  }
  return {.number = number, .learnt = learnt_values(list)};
}

std::vector<ValueId> CompiledLists::learnt_values(const ValueList& list) const {
  std::vector<ValueId> values;
  if (learnt_.empty()) {
    return values;
  }
  for (const ListEntry& entry : list.entries) {
    if (const auto found = learnt_.find(entry.value); found != learnt_.end()) {
      values.push_back(found->second);
    }
  }
  return values;
}

ValueId CompiledLists::intern(const std::string& value) {
  if (below_ != nullptr) {
    if (const auto known = below_->value_ids_.find(value); known != below_->value_ids_.end()) {
      return known->second;
    }
  }
  const ValueId next{first_value_ + static_cast<int>(values_.size())};
  const auto [known, added] = value_ids_.try_emplace(value, next);
  if (added) {
    values_.push_back(value);
  }
  return known->second;
}

const std::string& CompiledLists::operator[](ValueId value) const {
  return number(value) < first_value_ ? (*below_)[value] : values_[number(value) - first_value_];
}

}  // namespace espalier
