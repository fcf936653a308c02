#pragma once

#include <map>
#include <random>
#include <string>
#include <vector>

#include "augment/rule_index.h"
#include "augment/slips.h"
#include "records/record.h"
#include "text/utterance.h"

namespace espalier {

/// Teaches a model how far to trust a list, so that it can use one that it has never met.
///
/// A slot that takes any span gets a list for one row. The list mostly has the row's value, which
/// may be swapped for words that only the list would show to be one. It also has decoys, which are
/// other words of the row. A slot that has lists in the ontology is given their entries that no row
/// has, or if it takes any span, words that they lack.
class ListGenerator {
 public:
  /// `located` is as `locate` leaves it. With `slips`, some entries are only like the words.
  ListGenerator(const std::vector<Record>& located, const Ontology& ontology,
                std::optional<Slips> slips = std::nullopt);

  /// Changes one slot of one of those rows, and may add to the row's lists.
  void vary(Record& record, std::mt19937_64& random) const;

 private:
  /// A slot that was said, and may be changed.
  struct Mention {
    Offsets offsets;
    std::string name;
    const ValueRule* rule;
  };

  std::vector<Mention> mentions_in(const Record& record) const;
  /// Swaps in an entry that no row has. Returns whether there was one.
  bool give_unseen_entry(Record& record, const Mention& mention, std::mt19937_64& random) const;
  void add_list(Record& record, const std::string& slot, bool has_gold,
                std::mt19937_64& random) const;

  /// `text` with other letters, so that its words are unknown.
  std::string scrambled(const std::string& text, std::mt19937_64& random) const;
  /// Words that could stand where `slot` has `text`, and that a model would not take for one value.
  std::string odd_entry(const std::string& slot, const std::string& text,
                        std::mt19937_64& random) const;

  RuleIndex rules_;
  std::optional<Slips> slips_;
  std::string conjunction_;
  /// The rows' words in the order said, and the same with each only once.
  std::vector<std::string> common_words_;
  std::vector<std::string> all_words_;
  /// For each name of a slot that takes any span, the folded texts that it has had, sorted.
  std::map<std::string, std::vector<std::string>> said_;
  std::vector<std::string> open_slots_;
  /// For each list, the forms of its entries that no row has.
  std::map<std::string, std::vector<std::string>> unseen_;
};

}  // namespace espalier
