#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "espalier/ontology.h"
#include "grammar/entry_index.h"

namespace espalier {

/// Where the entries of one of a rule's lists are to be found.
struct ListRef {
  static constexpr int none = -1;

  /// Its place among the ontology's compiled lists, if it is one of those.
  int number = none;
  /// The name under which an overlay may bring entries.
  std::optional<std::string> overlay_name = std::nullopt;
  /// Those of its values that the model has learnt to imply.
  std::vector<ValueId> learnt = {};

  auto operator<=>(const ListRef&) const = default;
};

/// By the names that an ontology's rules use.
using ListRefs = TextMap<ListRef>;

/// Lists of values, indexed for matching. They are an ontology's, which all its grammars share, or
/// else an overlay: those that a request brings.
class CompiledLists {
 public:
  using Shared = std::shared_ptr<const CompiledLists>;
  using EntryFilter = std::function<bool(const ListEntry&)>;

  /// `learnt[i]` gets the ValueId `i`.
  CompiledLists(const std::vector<std::string>& learnt, std::string language);
  /// An overlay, whose values are numbered on from those of `below`. That must outlive it.
  explicit CompiledLists(const CompiledLists* below);

  /// Adds a list, less its blank entries and any that `is_needed` refuses.
  ListRef add(const ValueList& list, const EntryFilter& is_needed = {});

  /// The values of `list` that the model has learnt to imply. It need not be one of these.
  std::vector<ValueId> learnt_values(const ValueList& list) const;

  const std::string& name_of(int list) const { return names_[list]; }
  const std::string& operator[](ValueId value) const;
  const EntryIndex& index() const { return index_; }
  const ValueReader& reader() const { return ValueReader::of(language_); }

 private:
  ValueId intern(const std::string& value);

  const CompiledLists* below_ = nullptr;
  std::string language_;
  int first_value_ = 0;
  WordMap<ValueId> learnt_;
  std::vector<std::string> names_;
  /// Only those that `below_` lacks.
  std::vector<std::string> values_;
  WordMap<ValueId> value_ids_;
  EntryIndex index_;
};

}  // namespace espalier
