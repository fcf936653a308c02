#pragma once

#include <map>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "augment/phrases.h"
#include "espalier/ontology.h"
#include "records/record.h"

namespace espalier {

/// Adds values to the lists that rows say for a `repeated` slot, such as "ham and olives". A model
/// that has met only short lists ends a long one early.
class ListLengthener {
 public:
  /// `located` is as `locate` leaves it.
  ListLengthener(const std::vector<Record>& located, const Ontology& ontology, Phrases phrases);

  /// Perhaps gives one list of the located `row` up to three more values. A lone value stays so,
  /// since in "extra cheese and ham" the word before it may not reach a second.
  void lengthen(Record& row, std::mt19937_64& random) const;

 private:
  /// What rows say for one slot of one intent.
  struct Values {
    /// Whether it takes only what is listed, so that a space alone can part two values.
    bool is_closed = false;
    std::vector<Slot> said = {};
  };

  /// A value that another of its slot follows.
  struct Place {
    Intent* intent;
    const Values* values;
    int end;
  };

  std::vector<Place> places_in(Record& row) const;

  Phrases phrases_;
  /// Folded, and without spaces.
  std::set<std::string> gaps_;
  /// By the names of the domain, the intent and the slot.
  std::map<std::string, Values> values_;
};

}  // namespace espalier
