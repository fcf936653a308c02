#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "grammar/actions.h"
#include "text/prefix_filter.h"
#include "text/vocabulary.h"
#include "values/reader.h"

namespace espalier {

/// The ways of saying lists' entries, so that one pass over an utterance finds them all.
class EntryIndex {
 public:
  struct Posting {
    /// The number of the list that has the entry.
    int list;
    ValueId value;
    /// Entries that were added earlier have a lower one.
    int order = 0;
  };

  using Visit = std::function<void(TokenSpan, const Posting&, bool loose)>;

  /// Has `form` mean `value` in `list`. Returns false, and adds nothing, if it is blank.
  bool add(const std::string& form, ValueId value, int list, const ValueReader& reader);

  /// What exactly `folded` means, in order.
  std::span<const Posting> lookup(std::string_view folded) const;

  /// Calls `visit` for each span and each thing that it means, exactly or loosely, unless the span
  /// cuts one of the utterance's `numbers`.
  void find(const Utterance& utterance, const SpokenNumbers& numbers, const ValueReader& reader,
            const Visit& visit) const;

 private:
  void find_exact(const Utterance& utterance, const Visit& visit) const;
  void find_loose(const Utterance& utterance, const SpokenNumbers& numbers,
                  const ValueReader& reader, const Visit& visit) const;

  /// A short run of words that begins a form is here too, so that a search knows when to give up.
  WordMap<std::vector<Posting>> exact_;
  std::size_t longest_form_ = 0;
  /// Sorted for the same reason. Spaces do not count here, so any prefix may begin a key.
  std::map<std::string, std::vector<Posting>, std::less<>> loose_;
  PrefixFilter loose_beginnings_;
  int added_ = 0;
};

}  // namespace espalier
