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
  /// The place of its list or type among the rule's, and then of its entry in the list.
  std::pair<int, int> order = {};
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

ValueRules::ValueRules(CompiledLists::Shared lists)
    : lists_(std::move(lists)), list_uses_(lists_->count()) {
  const std::vector<ValueList> no_lists;
  add({}, ListIndex(no_lists));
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
  std::vector<ValueId>& learnt = compiled_.emplace_back(CompiledRule{.types = rule.types}).learnt;
  for (int place = 0; const std::string& name : rule.lists) {
    const int list = Outline::number_of(*lists.find(name));
    list_uses_[list].push_back({index, place++});
    std::ranges::copy(lists_->learnt_values(list), std::back_inserter(learnt));
  }
  std::ranges::sort(learnt);
  learnt.erase(std::ranges::unique(learnt).begin(), learnt.end());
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
  // The value that is spelt most like the text wins, and then the first in the rule's lists.
  std::tuple least{1, 0, 0};
  ValueId best = ValueId::none;
  lists_->for_each_index([&](const EntryIndex& index) {
    for (const auto [list, value, order] : index.lookup(folded)) {
      const int fit = ((*this)[value] == text) + (fold((*this)[value]) == folded);
      for (const Use use : list_uses_[list]) {
        if (const std::tuple rank{-fit, use.place, order}; use.rule == rule && rank < least) {
          least = rank;
          best = value;
        }
      }
    }
  });
  return best;
}

bool ValueRules::is_listed(std::string_view folded) const {
  bool listed = false;
  lists_->for_each_index([&](const EntryIndex& index) {
    for (const EntryIndex::Meaning& meaning : index.lookup(folded)) {
      listed |= !list_uses_[meaning.owner].empty();
    }
  });
  return listed;
}

void ValueRules::find_entries(const Utterance& utterance, const SpokenNumbers& numbers,
                              const EntryIndex& more, std::vector<Found>& found) const {
  const auto add_entry = [&](Use use, TokenSpan span, EntryIndex::Meaning meaning, bool loose) {
    const Rank rank = loose ? Rank::loose_entry : Rank::exact_entry;
    found.push_back(
        {use.rule, span, rank, {use.place, meaning.order}, MatchKind::list, meaning.value});
  };
  lists_->for_each_index([&](const EntryIndex& index) {
    index.find(utterance, numbers, reader(), [&](TokenSpan span, auto meaning, bool loose) {
      for (const Use use : list_uses_[meaning.owner]) {
        add_entry(use, span, meaning, loose);
      }
    });
  });
  more.find(utterance, numbers, reader(), [&](TokenSpan span, auto meaning, bool loose) {
    add_entry({meaning.owner, -1}, span, meaning, loose);
  });
}

void ValueRules::find_patterns(const Utterance& utterance, const SpokenNumbers& numbers,
                               std::vector<Found>& found) const {
  std::vector<std::size_t> lengths;
  for (const auto& [source, use] : patterns_) {
    std::string_view candidate;
    for (int first = 0; first < utterance.size(); ++first) {
      const std::string_view rest = utterance.folded({first, utterance.size() - 1});
      if (first == 0 || candidate.data() < rest.data()) {
        candidate = use.pattern.first_candidate(rest);
      }
      lengths.clear();
      for (int last = first; candidate.data() == rest.data() && last < utterance.size() &&
                             utterance.folded({first, last}).size() <= candidate.size();
           ++last) {
        lengths.push_back(utterance.folded({first, last}).size());
      }
      for (const int more_tokens : use.pattern.matching_beginnings(rest, lengths)) {
        const TokenSpan span{first, first + more_tokens};
        for (const int rule : use.rules) {
          // A slot that has a type takes no part of a number, by whichever rule.
          if (types_of(rule).empty() || !numbers.is_cut_by(span)) {
            found.push_back({rule, span, Rank::pattern, {}, MatchKind::pattern});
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
          found.push_back({rule, span, Rank::type, {place, 0}, kind_of(entry.first)});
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
    find_entries(utterance, table.numbers, more, found);
    find_types(utterance, table.numbers, found);
  }
  find_patterns(utterance, table.numbers, found);
  std::erase_if(found, [&](const Found& each) { return !utterance.can_span(each.span); });
  tabulate(std::move(found), table);
  return table;
}

}  // namespace espalier
