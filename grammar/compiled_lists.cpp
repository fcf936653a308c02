#include "grammar/compiled_lists.h"

#include <algorithm>

namespace espalier {

CompiledLists::CompiledLists(const std::vector<std::string>& learnt, std::string language,
                             const std::optional<CommonWords>& common)
    : language_(std::move(language)),
      likeness_(common ? std::make_shared<Likeness>(language_, *common) : nullptr) {
  for (const std::string& value : learnt) {
    learnt_.emplace(value, intern(value));
  }
}

CompiledLists::CompiledLists(const CompiledLists* below)
    : below_(below),
      language_(below->language_),
      first_value_(static_cast<int>(below->values_.size())),
      likeness_(below->likeness_) {}

ListRef CompiledLists::add(const ValueList& list, const EntryFilter& is_needed) {
  const int number = static_cast<int>(names_.size());
  names_.push_back(list.name);
  if (list.exact) {
    exact_.push_back(list.name);
  }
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

void CompiledLists::index_similar(std::span<const ValueList* const> lists) {
  if (!likeness_ || lists.empty()) {
    return;
  }
  std::vector<const ValueList*> inexact;
  for (const ValueList* list : lists) {
    const bool is_exact =
        list->exact || (below_ != nullptr && std::ranges::count(below_->exact_, list->name) > 0);
    inexact.push_back(is_exact ? nullptr : list);
  }
  similar_ = std::make_shared<SimilarEntries>(
      likeness_, below_ != nullptr ? Likeness::Owner::request : Likeness::Owner::ontology, inexact);
}

void CompiledLists::index_similar(const std::vector<ValueList>& lists) {
  std::vector<const ValueList*> each;
  std::ranges::transform(lists, std::back_inserter(each),
                         [](const ValueList& list) { return &list; });
  index_similar(each);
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
  const int id = number(value);
  if (id >= first_similar()) {
    return similar_->value_of(id - first_similar());
  }
  const bool is_own = id >= first_value_ && id < first_value_ + std::ssize(values_);
  return is_own ? values_[id - first_value_] : (*below_)[value];
}

}  // namespace espalier
