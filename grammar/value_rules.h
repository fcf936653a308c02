#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "espalier/ontology.h"
#include "grammar/tables.h"
#include "ontology/name_index.h"
#include "ontology/pattern.h"
#include "text/utterance.h"
#include "text/vocabulary.h"

namespace espalier {

/// The spans of one utterance that satisfy each value rule.
struct SpanTable {
  std::vector<std::uint64_t> token_hashes;
  std::vector<RowRange> rules;
  std::vector<Match> matches;

  SpanView view() const {
    return {static_cast<int>(token_hashes.size()),
            token_hashes.data(),
            rules.data(),
            matches.data(),
            static_cast<int>(rules.size()),
            static_cast<int>(matches.size())};
  }
};

/// An ontology's lists and patterns, indexed so that one pass over an utterance serves every slot.
class ValueRules {
 public:
  /// The rule that takes nothing.
  static constexpr int nothing = 0;

  /// `learnt[i]` gets the ValueId `i`.
  explicit ValueRules(const std::vector<std::string>& learnt);

  /// The number of `rule`, whose lists are among `lists`. Equal rules share one.
  int add(const ValueRule& rule, const ListIndex& lists);

  /// Where a list and a pattern both match, the list's value stands.
  SpanTable match(const Utterance& utterance) const;

  /// The canonical value that `folded` is a way of saying under `rule`, or none.
  ValueId lookup(int rule, std::string_view folded) const;

  /// The canonical values of `rule`, in increasing order.
  const std::vector<ValueId>& values_of(int rule) const { return values_by_rule_[rule]; }

  const std::string& operator[](ValueId value) const { return values_[number(value)]; }

 private:
  struct Meaning {
    int rule;
    ValueId value;
  };

  struct Found {
    int rule;
    TokenSpan span;
    ValueId value = ValueId::none;
  };

  struct PatternUse {
    Pattern pattern;
    std::vector<int> rules;

    void find(const Utterance& utterance, std::vector<Found>& found) const;
  };

  ValueId intern(const std::string& value);
  void add_form(const std::string& form, Meaning meaning);
  void find_forms(const Utterance& utterance, std::vector<Found>& found) const;

  std::map<ValueRule, int> rules_;
  std::vector<std::vector<ValueId>> values_by_rule_;
  std::vector<std::string> values_;
  TextMap<ValueId> value_ids_;
  /// A short run of words that begins a form is here too, so that a search knows when to give up.
  TextMap<std::vector<Meaning>> forms_;
  std::size_t longest_form_ = 0;
  std::map<std::string, PatternUse> patterns_;
};

}  // namespace espalier
