#include "grammar/value_rules.h"

#include <algorithm>
#include <array>
#include <tuple>

namespace espalier {
namespace {

MatchKind kind_of(ValueType type) {
  return static_cast<MatchKind>(number(MatchKind::number) + number(type));
}

/// `matches` are one rule's, in order of (first, last).
void mark_longest(std::span<Match> matches) {
  // For each kind, the match that reaches furthest so far.
  std::array<Match*, match_kind_count> leaders{};
  for (Match& match : matches) {
    Match*& leader = leaders[number(match.kind)];
    if (leader == nullptr || match.last > leader->last) {
      if (leader != nullptr && leader->first == match.first) {
        leader->longest = false;
      }
      match.longest = true;
      leader = &match;
    }
  }
}

}  // namespace

enum class ValueRules::Rank { exact_entry, pattern, loose_entry, type };

struct ValueRules::Found {
  int rule;
  TokenSpan span;
  Rank rank;
  /// Among entries, or among a rule's types.
  int order = 0;
  MatchKind kind = MatchKind::list;
  ValueId value = ValueId::none;
};

std::vector<ValueId> SpanTable::entries_of(const Match& match) const {
  std::vector<ValueId> all = {match.value};
  for (const auto& [place, value] : other_entries) {
    if (&matches[place] == &match && std::ranges::count(all, value) == 0) {
      all.push_back(value);
    }
  }
  return all;
}

SpanTable SpanTable::part(TokenSpan span) const {
  SpanTable part{{tokens.begin() + span.first, tokens.begin() + span.last + 1}, {}, {}};
  part.rules.reserve(rules.size());
  for (const auto [first, past] : rules) {
    const int before = static_cast<int>(part.matches.size());
    for (Match match : std::span(matches).subspan(first, past - first)) {
      if (match.first >= span.first && match.last <= span.last) {
        match.first -= span.first;
        match.last -= span.first;
        match.longest = false;
        part.matches.push_back(match);
      }
    }
    part.rules.push_back({before, static_cast<int>(part.matches.size())});
    mark_longest(std::span(part.matches).subspan(before));
  }
  return part;
}

ValueRules::ValueRules(const std::vector<std::string>& learnt, std::string language)
    : language_(std::move(language)) {
  const std::vector<ValueList> no_lists;
  add({}, ListIndex(no_lists));
  for (const std::string& value : learnt) {
    intern(value);
  }
}

ValueId ValueRules::intern(const std::string& value) {
  const auto [entry, added] = value_ids_.emplace(value, ValueId{static_cast<int>(values_.size())});
  if (added) {
    values_.push_back(value);
  }
  return entry->second;
}

int ValueRules::add(const ValueRule& rule, const ListIndex& lists, const std::string& owner) {
  const auto [known, added] = rules_.try_emplace({rule, owner}, static_cast<int>(rules_.size()));
  const int index = known->second;
  if (!added) {
    return index;
  }
  if (!rule.lists.empty() || !rule.types.empty()) {
    reader_ = &reader();
  }
  std::vector<ValueId>& values = compiled_.emplace_back(CompiledRule{.types = rule.types}).values;
  for (const std::string& name : rule.lists) {
    for (const ListEntry& entry : lists.find(name)->entries) {
      values.push_back(intern(entry.value));
      entries_.add(entry.value, values.back(), {&index, 1}, *reader_);
      for (const std::string& synonym : entry.synonyms) {
        entries_.add(synonym, values.back(), {&index, 1}, *reader_);
      }
    }
  }
  std::ranges::sort(values);
  values.erase(std::ranges::unique(values).begin(), values.end());
  for (const std::string& source : rule.patterns) {
    auto use = patterns_.find(source);
    use = use != patterns_.end() ? use : patterns_.emplace(source, Pattern(source)).first;
    use->second.rules.push_back(index);
  }
  for (int place = 0; const TypeRule& type : rule.types) {
    types_[type.type].push_back({index, place++});
  }
  return index;
}

ValueId ValueRules::lookup(int rule, std::string_view text) const {
  const std::string folded = fold(text);
  ValueId best = ValueId::none;
  const auto fit = [&](ValueId value) {
    return value == ValueId::none ? -1
                                  : ((*this)[value] == text) + (fold((*this)[value]) == folded);
  };
  for (const EntryIndex::Meaning& meaning : entries_.lookup(folded)) {
    best = meaning.rule == rule && fit(meaning.value) > fit(best) ? meaning.value : best;
  }
  return best;
}

void ValueRules::find_patterns(const Utterance& utterance, const SpokenNumbers& numbers,
                               std::vector<Found>& found) const {
  for (const auto& [source, use] : patterns_) {
    std::string_view candidate;
    for (int first = 0; first < utterance.size(); ++first) {
      const std::string_view rest = utterance.folded({first, utterance.size() - 1});
      if (first == 0 || candidate.data() < rest.data()) {
        candidate = use.pattern.first_candidate(rest);
      }
      for (int last = first; candidate.data() == rest.data() && last < utterance.size(); ++last) {
        const std::string_view folded = utterance.folded({first, last});
        if (folded.size() > candidate.size()) {
          break;
        }
        for (const int rule : use.pattern.matches(folded) ? use.rules : std::span<const int>()) {
          // A slot that has a type takes no part of a number, by whichever rule.
          if (types_of(rule).empty() || !numbers.is_cut_by({first, last})) {
            found.push_back({rule, {first, last}, Rank::pattern, 0, MatchKind::pattern});
          }
        }
      }
    }
  }
}

void ValueRules::find_types(const Utterance& utterance, const SpokenNumbers& numbers,
                            std::vector<Found>& found) const {
  for (const auto& entry : types_) {
    reader_->find(entry.first, utterance, numbers, [&](TokenSpan span, double value) {
      for (const auto [rule, place] : entry.second) {
        if (types_of(rule)[place].contains(value)) {
          found.push_back({rule, span, Rank::type, place, kind_of(entry.first)});
        }
      }
    });
  }
}

void ValueRules::tabulate(std::vector<Found> found, SpanTable& table) const {
  std::ranges::sort(found, {}, [](const Found& each) {
    return std::tie(each.rule, each.span.first, each.span.last, each.rank, each.order);
  });
  table.rules.resize(rules_.size());
  table.matches.reserve(found.size());
  auto next = found.begin();
  for (int rule = 0; RowRange& rows : table.rules) {
    rows.first = static_cast<int>(table.matches.size());
    for (const Found* best = nullptr; next != found.end() && next->rule == rule; ++next) {
      if (best == nullptr || next->span != best->span) {
        best = &*next;
        table.matches.push_back({best->span.first, best->span.last, best->value, best->kind, false,
                                 best->rank == Rank::loose_entry});
      } else if (next->rank == best->rank && next->value != best->value) {
        table.other_entries.emplace_back(std::ssize(table.matches) - 1, next->value);
      }
    }
    rows.past = static_cast<int>(table.matches.size());
    mark_longest(std::span(table.matches).subspan(rows.first));
    ++rule;
  }
}

SpanTable ValueRules::match(const Utterance& utterance, const EntryIndex& more) const {
  SpanTable table;
  table.tokens.reserve(utterance.size());
  for (int at = 0; at < utterance.size(); ++at) {
    table.tokens.push_back({TextHash{}(utterance.folded({at, at})), utterance.tokens()[at].glued});
  }
  std::vector<Found> found;
  if (reader_ != nullptr || !more.empty()) {
    table.numbers = reader().numbers(utterance);
    const auto add_entry = [&](TokenSpan span, const EntryIndex::Meaning& meaning, bool loose) {
      found.push_back({meaning.rule, span, loose ? Rank::loose_entry : Rank::exact_entry,
                       meaning.order, MatchKind::list, meaning.value});
    };
    entries_.find(utterance, table.numbers, reader(), add_entry);
    more.find(utterance, table.numbers, reader(), add_entry);
    find_types(utterance, table.numbers, found);
  }
  find_patterns(utterance, table.numbers, found);
  std::erase_if(found, [&](const Found& each) { return !utterance.can_span(each.span); });
  tabulate(std::move(found), table);
  return table;
}

}  // namespace espalier
