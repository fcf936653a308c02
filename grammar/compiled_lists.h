#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "espalier/ontology.h"
#include "grammar/entry_index.h"
#include "grammar/similar_entries.h"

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

  /// `learnt[i]` gets the ValueId `i`. Without `common` words, no entry is ever similar.
  CompiledLists(const std::vector<std::string>& learnt, std::string language,
                const std::optional<CommonWords>& common = std::nullopt);
  /// An overlay, whose values are numbered on from those of `below`. That must outlive it.
  explicit CompiledLists(const CompiledLists* below);

  /// Adds a list, less its blank entries and any that `is_needed` refuses.
  ListRef add(const ValueList& list, const EntryFilter& is_needed = {});

  /// Indexes the whole of the `lists` that were added, in their order, for similar words.
  void index_similar(std::span<const ValueList* const> lists);
  void index_similar(const std::vector<ValueList>& lists);
  /// Takes that index from `other`, which has the same lists.
  void share_similar(const CompiledLists& other) { similar_ = other.similar_; }

  /// Null if nothing matches so.
  const SimilarEntries* similar() const { return similar_.get(); }
  ValueId value_of(const SimilarSpan& found) const {
    return ValueId{first_similar() + found.entry};
  }

  /// The values of `list` that the model has learnt to imply. It need not be one of these.
  std::vector<ValueId> learnt_values(const ValueList& list) const;

  const std::string& name_of(int list) const { return names_[list]; }
  const std::string& operator[](ValueId value) const;
  const EntryIndex& index() const { return index_; }
  const ValueReader& reader() const { return ValueReader::of(language_); }

 private:
  ValueId intern(const std::string& value);
  /// A similar entry need not have been compiled, so it is numbered apart.
  int first_similar() const { return below_ != nullptr ? 2 << 28 : 1 << 28; }

  const CompiledLists* below_ = nullptr;
  std::string language_;
  int first_value_ = 0;
  WordMap<ValueId> learnt_;
  std::vector<std::string> names_;
  /// Only those that `below_` lacks.
  std::vector<std::string> values_;
  WordMap<ValueId> value_ids_;
  EntryIndex index_;
  std::shared_ptr<const Likeness> likeness_;
  std::shared_ptr<const SimilarEntries> similar_;
  /// The names of the lists that are `exact`. A request's list of such a name is so too.
  std::vector<std::string> exact_;
};

}  // namespace espalier
