#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "espalier/ontology.h"
#include "grammar/compiled_lists.h"
#include "grammar/tables.h"
#include "ontology/pattern.h"
#include "ontology/value_types.h"

namespace espalier {

/// The spans of one utterance that satisfy each value rule.
struct SpanTable {
  std::vector<TokenRow> tokens;
  std::vector<RowRange> rules;
  std::vector<Match> matches;
  /// Where a match's words mean several entries: its place in `matches`, and each entry but the
  /// first, in order.
  std::vector<std::pair<int, ValueId>> other_entries = {};
  SpokenNumbers numbers = {};
  TypedSpans typed = {};
  /// The lists that were matched besides the ontology's, or null.
  CompiledLists::Shared overlay = nullptr;

  SpanView view() const {
    return {static_cast<int>(tokens.size()),
            tokens.data(),
            rules.data(),
            matches.data(),
            static_cast<int>(rules.size()),
            static_cast<int>(matches.size())};
  }

  /// Whether any rule's match has that token, other than a similar one.
  bool has_match_at(int token) const;

  /// What a search needs of the tokens of `span`, as if they were the whole utterance.
  SpanTable part(TokenSpan span) const;

  /// Every entry that `match`, which is one of `matches`, could mean, in the list's order.
  std::vector<ValueId> entries_of(const Match& match) const;
};

/// A ValueRule's lists, patterns and types, with the lists' names looked up.
struct LinkedRule {
  std::vector<ListRef> lists = {};
  std::vector<std::string> patterns = {};
  std::vector<TypeRule> types = {};

  auto operator<=>(const LinkedRule&) const = default;
};

/// An ontology's lists, patterns and types, indexed so that one pass over an utterance serves every
/// slot.
class ValueRules {
 public:
  explicit ValueRules(CompiledLists::Shared lists) : lists_(std::move(lists)) {}

  /// The number of `rule`, whose patterns are among `compiled`. Equal rules share one.
  int add(const LinkedRule& rule, const Patterns& compiled);

  // In these three, `overlay` may be null.

  /// Where several take a span, an exact entry comes first, then a pattern, a loose entry, a
  /// type and a similar entry. `wider` may be what rules that include these have matched, to save
  /// reading values again.
  SpanTable match(const Utterance& utterance, CompiledLists::Shared overlay = nullptr,
                  const SpanTable* wider = nullptr) const;

  /// The canonical value that `text` is, or is a way of saying, under `rule`, or none.
  ValueId lookup(int rule, std::string_view text, const CompiledLists* overlay = nullptr) const;

  /// Whether `folded` is exactly an entry of any list.
  bool is_listed(std::string_view folded, const CompiledLists* overlay) const;

  /// The values of `rule` that the model has learnt to imply, in increasing order.
  const std::vector<ValueId>& learnt_values_of(int rule) const { return compiled_[rule].learnt; }
  const std::vector<TypeRule>& types_of(int rule) const { return compiled_[rule].types; }

  /// Whether `rule` has a list, a pattern or a type.
  bool can_match(int rule) const { return compiled_[rule].can_match; }

  const CompiledLists& lists() const { return *lists_; }

  /// The text of a value that is learnt, or is of a match in `spans`.
  const std::string& text_of(ValueId value, const SpanTable& spans) const {
    return (spans.overlay ? *spans.overlay : *lists_)[value];
  }

  const ValueReader& reader() const { return reader_ != nullptr ? *reader_ : lists_->reader(); }

 private:
  struct CompiledRule {
    std::vector<ValueId> learnt;
    std::vector<TypeRule> types;
    bool can_match;
  };

  enum class Rank;
  struct Found;

  struct PatternUse {
    Pattern pattern;
    std::vector<int> rules;
  };

  /// One of a rule's lists or types, by its place among them.
  struct Use {
    int rule;
    int place;
  };

  /// The rules that take the entries of a list of `layer`, which is `lists_` or an overlay.
  std::span<const Use> uses_of(const CompiledLists& layer, int list) const;

  void find_entries(const Utterance& utterance, const SpokenNumbers& numbers,
                    const CompiledLists& layer, std::vector<Found>& found) const;
  /// `found` has the exact and loose entries already.
  void find_similar(const Utterance& utterance, const SpanTable& table, const CompiledLists& layer,
                    std::vector<Found>& found) const;
  void find_patterns(const Utterance& utterance, const SpokenNumbers& numbers,
                     std::vector<Found>& found) const;
  TypedSpans read_types(const Utterance& utterance, const SpokenNumbers& numbers) const;
  void find_types(const TypedSpans& typed, std::vector<Found>& found) const;
  void tabulate(std::vector<Found> found, SpanTable& table) const;

  CompiledLists::Shared lists_;
  /// Null until a list or a type needs it, since it takes a while to make.
  const ValueReader* reader_ = nullptr;
  std::map<LinkedRule, int> rules_;
  std::vector<CompiledRule> compiled_;
  /// By a list's number, and by its name in an overlay.
  std::vector<std::vector<Use>> list_uses_;
  TextMap<std::vector<Use>> overlay_uses_;
  std::map<std::string, PatternUse> patterns_;
  std::map<ValueType, std::vector<Use>> types_;
};

}  // namespace espalier
