#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "espalier/ontology.h"
#include "grammar/entry_index.h"

namespace espalier {

/// Lists of values, numbered from 0 and indexed for matching. They never change, so grammars share
/// them, and a request's lists are a new layer on top of the ontology's.
class CompiledLists {
 public:
  using Shared = std::shared_ptr<const CompiledLists>;
  using Entries = std::vector<ListEntry>;

  /// `learnt[i]` gets the ValueId `i`.
  CompiledLists(const std::vector<std::string>& learnt, std::vector<Entries> lists,
                std::string language);

  /// `lists` are numbered on from those of `below`.
  CompiledLists(Shared below, std::vector<Entries> lists);

  int count() const { return first_list_ + static_cast<int>(lists_.size()); }
  const std::string& language() const { return language_; }

  const Entries& entries(int list) const { return at(list).entries; }

  /// Those of a list's values that the model has learnt to imply.
  const std::vector<ValueId>& learnt_values(int list) const { return at(list).learnt; }

  const std::string& operator[](ValueId value) const;

  /// Calls `visit` with each layer's index, in which a meaning's `owner` is a list.
  void for_each_index(const std::function<void(const EntryIndex&)>& visit) const;

 private:
  struct List {
    Entries entries;
    std::vector<ValueId> learnt = {};
  };

  const List& at(int list) const {
    return list < first_list_ ? below_->at(list) : lists_[list - first_list_];
  }

  void add(Entries entries);
  ValueId intern(const std::string& value);

  Shared below_;
  std::string language_;
  int learnt_count_ = 0;
  int first_list_ = 0;
  int first_value_ = 0;
  std::vector<List> lists_;
  /// Only those that no layer below has.
  std::vector<std::string> values_;
  TextMap<ValueId> value_ids_;
  EntryIndex index_;
};

/// An ontology whose lists are compiled. It is cheap to copy, narrow and compare however long they
/// are, because in `ontology` each list has one entry, which is its number among `lists`.
struct Outline {
  /// `learnt` are the values that a model can imply.
  static Outline of(Ontology whole, const std::vector<std::string>& learnt);

  /// What stands for the list `number` in an outline.
  static CompiledLists::Entries reference_to(int number) { return {{std::to_string(number)}}; }
  static int number_of(const ValueList& list) { return std::stoi(list.entries.front().value); }

  /// With the lists' entries again.
  Ontology whole() const;

  Ontology ontology;
  CompiledLists::Shared lists;
};

}  // namespace espalier
