#pragma once

#include <string_view>
#include <unordered_map>
#include <vector>

#include "espalier/ontology.h"

namespace espalier {

/// `find_named` in constant time, for code that looks up many names. The items must stay where they
/// are, under their names.
template <typename Item>
class NameIndex {
 public:
  template <typename Items>
  explicit NameIndex(Items& items) {
    by_name_.reserve(items.size());
    for (Item& item : items) {
      by_name_.emplace(item.name, &item);
    }
  }

  /// The first called `name`, or null.
  Item* find(std::string_view name) const {
    const auto found = by_name_.find(name);
    return found == by_name_.end() ? nullptr : found->second;
  }

 private:
  std::unordered_map<std::string_view, Item*> by_name_;
};

template <typename Item>
NameIndex(std::vector<Item>&) -> NameIndex<Item>;

template <typename Item>
NameIndex(const std::vector<Item>&) -> NameIndex<const Item>;

using ListIndex = NameIndex<const ValueList>;

}  // namespace espalier
