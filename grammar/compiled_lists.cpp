#include "grammar/compiled_lists.h"

#include <utility>

namespace espalier {

CompiledLists::CompiledLists(const std::vector<std::string>& learnt, std::vector<Entries> lists,
                             std::string language)
    : language_(std::move(language)), learnt_count_(static_cast<int>(learnt.size())) {
  for (const std::string& value : learnt) {
    intern(value);
  }
  for (Entries& entries : lists) {
    add(std::move(entries));
  }
}

CompiledLists::CompiledLists(Shared below, std::vector<Entries> lists)
    : below_(std::move(below)),
      language_(below_->language_),
      learnt_count_(below_->learnt_count_),
      first_list_(below_->count()),
      first_value_(below_->first_value_ + static_cast<int>(below_->values_.size())) {
  for (Entries& entries : lists) {
    add(std::move(entries));
  }
}

void CompiledLists::add(Entries entries) {
  const int owner = count();
  List& list = lists_.emplace_back(List{std::move(entries)});
  for (const ListEntry& entry : list.entries) {
    const ValueReader& reader = ValueReader::of(language_);
    const ValueId value = intern(entry.value);
    index_.add(entry.value, value, {&owner, 1}, reader);
    for (const std::string& synonym : entry.synonyms) {
      index_.add(synonym, value, {&owner, 1}, reader);
    }
    if (number(value) < learnt_count_) {
      list.learnt.push_back(value);
    }
  }
}

ValueId CompiledLists::intern(const std::string& value) {
  for (const CompiledLists* layer = this; layer != nullptr; layer = layer->below_.get()) {
    if (const auto known = layer->value_ids_.find(value); known != layer->value_ids_.end()) {
      return known->second;
    }
  }
  const ValueId id{first_value_ + static_cast<int>(values_.size())};
  values_.push_back(value);
  return value_ids_[value] = id;
}

const std::string& CompiledLists::operator[](ValueId value) const {
  return number(value) < first_value_ ? (*below_)[value] : values_[number(value) - first_value_];
}

void CompiledLists::for_each_index(const std::function<void(const EntryIndex&)>& visit) const {
  for (const CompiledLists* layer = this; layer != nullptr; layer = layer->below_.get()) {
    visit(layer->index_);
  }
}

Outline Outline::of(Ontology whole, const std::vector<std::string>& learnt) {
  std::vector<CompiledLists::Entries> lists;
  lists.reserve(whole.lists.size());
  for (ValueList& list : whole.lists) {
    lists.push_back(std::exchange(list.entries, reference_to(static_cast<int>(lists.size()))));
  }
  auto compiled = std::make_shared<CompiledLists>(learnt, std::move(lists), whole.language);
  return {std::move(whole), std::move(compiled)};
}

Ontology Outline::whole() const {
  Ontology filled = ontology;
  for (ValueList& list : filled.lists) {
    list.entries = lists->entries(number_of(list));
  }
  return filled;
}

}  // namespace espalier
