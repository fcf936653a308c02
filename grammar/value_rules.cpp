#include "grammar/value_rules.h"

#include <algorithm>
#include <array>
#include <ranges>
#include <tuple>

#include "ontology/value_types.h"

namespace espalier {
namespace {

MatchKind kind_of(ValueType type) {
  return type == ValueType::digits
             ? MatchKind::number
             : static_cast<MatchKind>(number(MatchKind::number) + number(type));
}

/// `matches` are one rule's, in order of (first, last).
void mark_longest(std::span<Match> matches) {
  // For each kind, the match that reaches furthest so far.
  std::array<Match*, match_kind_count> leaders{};
  for (Match& match : matches) {
    Match*& leader = leaders[number(match.kind)];
    if (!match.similar && (leader == nullptr || match.last > leader->last)) {
      if (leader != nullptr && leader->first == match.first) {
        leader->longest = false;
      }
      match.longest = true;
      leader = &match;
    }
  }
}

}  // namespace

enum class ValueRules::Rank { exact_entry, pattern, loose_entry, type, similar_entry };

struct ValueRules::Found {
  int rule;
  TokenSpan span;
  Rank rank;
  /// The place of its list or type among the rule's, and then of its entry in the list.
  std::pair<int, int> order = {};
  MatchKind kind = MatchKind::list;
  ValueId value = ValueId::none;
  float probability = 1;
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

bool SpanTable::has_match_at(int token) const {
  return std::ranges::any_of(matches, [&](const Match& match) {
    return !match.similar && match.first <= token && token <= match.last;
  });
}

SpanTable SpanTable::part(TokenSpan span) const {
  SpanTable part{{tokens.begin() + span.first, tokens.begin() + span.last + 1}, {}, {}};
  part.overlay = overlay;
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

int ValueRules::add(const LinkedRule& rule, const Patterns& compiled) {
  const auto [known, added] = rules_.try_emplace(rule, static_cast<int>(rules_.size()));
  const int index = known->second;
  if (!added) {
    return index;
  }
  if (!rule.lists.empty() || !rule.types.empty()) {
    reader_ = &reader();
  }
  std::vector<ValueId>& learnt =
      compiled_.emplace_back(CompiledRule{{}, rule.types, rule != LinkedRule()}).learnt;
  for (int place = 0; const ListRef& list : rule.lists) {
    const Use use{index, place++};
    if (list.number != ListRef::none) {
      list_uses_.resize(std::max<std::size_t>(list_uses_.size(), list.number + 1));
      list_uses_[list.number].push_back(use);
    }
    if (list.overlay_name) {
      overlay_uses_[*list.overlay_name].push_back(use);
    }
    std::ranges::copy(list.learnt, std::back_inserter(learnt));
  }
  std::ranges::sort(learnt);
  learnt.erase(std::ranges::unique(learnt).begin(), learnt.end());
  for (const std::string& source : rule.patterns) {
    patterns_.try_emplace(source, compiled.at(source)).first->second.rules.push_back(index);
  }
  for (int place = 0; const TypeRule& type : rule.types) {
    types_[read_as(type.type)].push_back({index, place++});
  }
  return index;
}

auto ValueRules::uses_of(const CompiledLists& layer, int list) const -> std::span<const Use> {
  if (&layer == lists_.get()) {
    return list < std::ssize(list_uses_) ? list_uses_[list] : std::span<const Use>();
  }
  const auto found = overlay_uses_.find(layer.name_of(list));
  return found != overlay_uses_.end() ? found->second : std::span<const Use>();
}

ValueId ValueRules::lookup(int rule, std::string_view text, const CompiledLists* overlay) const {
  const std::string folded = fold(text);
  // The value that is spelt most like the text wins, and then the first in the rule's lists.
  std::tuple least{1, 0, 0};
  ValueId best = ValueId::none;
  const auto look_in = [&](const CompiledLists& layer) {
    for (const auto [list, value, order] : layer.index().lookup(folded)) {
      const int fit = (layer[value] == text) + (fold(layer[value]) == folded);
      for (const Use use : uses_of(layer, list)) {
        if (const std::tuple rank{-fit, use.place, order}; use.rule == rule && rank < least) {
          least = rank;
          best = value;
        }
      }
    }
  };
  look_in(*lists_);
  if (overlay != nullptr) {
    look_in(*overlay);
  }
  return best;
}

bool ValueRules::is_listed(std::string_view folded, const CompiledLists* overlay) const {
  const auto is_in = [&](const CompiledLists& layer) {
    return std::ranges::any_of(layer.index().lookup(folded), [&](EntryIndex::Posting posting) {
      return !uses_of(layer, posting.list).empty();
    });
  };
  return is_in(*lists_) || (overlay != nullptr && is_in(*overlay));
}

void ValueRules::find_entries(const Utterance& utterance, const SpokenNumbers& numbers,
                              const CompiledLists& layer, std::vector<Found>& found) const {
  layer.index().find(utterance, numbers, *reader_, [&](TokenSpan span, auto posting, bool loose) {
    const Rank rank = loose ? Rank::loose_entry : Rank::exact_entry;
    for (const auto [rule, place] : uses_of(layer, posting.list)) {
      found.push_back({rule, span, rank, {place, posting.order}, MatchKind::list, posting.value});
    }
  });
}

void ValueRules::find_similar(const Utterance& utterance, const SpanTable& table,
                              const CompiledLists& layer, std::vector<Found>& found) const {
  if (layer.similar() == nullptr) {
    return;
  }
  for (int order = 0; const SimilarSpan& similar : layer.similar()->find(utterance)) {
    const TokenSpan span = similar.span;
    const ValueId value = layer.value_of(similar);
    for (const auto [rule, place] : uses_of(layer, similar.list)) {
      // "John Smyth" may be John Smith, though John is an entry too.
      const auto rules_it_out = [&](const Found& entry) {
        const bool is_part =
            span.first <= entry.span.first && entry.span.last <= span.last && span != entry.span;
        return entry.rule == rule && entry.rank != Rank::similar_entry &&
               entry.span.first <= span.last && span.first <= entry.span.last &&
               (!is_part || text_of(entry.value, table) == layer[value]);
      };
      if (!table.numbers.is_cut_by(span) && std::ranges::none_of(found, rules_it_out)) {
        found.push_back({rule,
                         span,
                         Rank::similar_entry,
                         {place, order++},
                         MatchKind::list,
                         value,
                         static_cast<float>(similar.probability)});
      }
    }
  }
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

TypedSpans ValueRules::read_types(const Utterance& utterance, const SpokenNumbers& numbers) const {
  TypedSpans typed;
  for (const ValueType type : std::views::keys(types_)) {
    reader_->find(type, utterance, numbers, typed);
  }
  return typed;
}

void ValueRules::find_types(const TypedSpans& typed, std::vector<Found>& found) const {
  for (const auto [type, span, value, time] : typed.all) {
    const auto uses = types_.find(type);
    for (const auto [rule, place] : uses != types_.end() ? uses->second : std::span<const Use>()) {
      if (types_of(rule)[place].contains(value)) {
        found.push_back({rule, span, Rank::type, {place, 0}, kind_of(type)});
      }
    }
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
                                 best->rank == Rank::loose_entry, best->rank == Rank::similar_entry,
                                 best->probability});
      } else if (next->rank == best->rank && next->value != best->value) {
        table.other_entries.emplace_back(std::ssize(table.matches) - 1, next->value);
      }
    }
    rows.past = static_cast<int>(table.matches.size());
    mark_longest(std::span(table.matches).subspan(rows.first));
    ++rule;
  }
}

SpanTable ValueRules::match(const Utterance& utterance, CompiledLists::Shared overlay,
                            const SpanTable* wider) const {
  SpanTable table{.overlay = std::move(overlay)};
  table.tokens.reserve(utterance.size());
  for (int at = 0; at < utterance.size(); ++at) {
    table.tokens.push_back({TextHash{}(utterance.folded({at, at})), utterance.tokens()[at].glued});
  }
  constexpr std::size_t usual_matches = 32;
  std::vector<Found> found;
  found.reserve(usual_matches);
  if (reader_ != nullptr) {
    table.numbers = wider != nullptr ? wider->numbers : reader_->numbers(utterance);
    table.typed = wider != nullptr ? wider->typed : read_types(utterance, table.numbers);
    find_entries(utterance, table.numbers, *lists_, found);
    if (table.overlay) {
      find_entries(utterance, table.numbers, *table.overlay, found);
      find_similar(utterance, table, *table.overlay, found);
    }
    find_similar(utterance, table, *lists_, found);
    find_types(table.typed, found);
  }
  find_patterns(utterance, table.numbers, found);
  std::erase_if(found, [&](const Found& each) { return !utterance.can_span(each.span); });
  tabulate(std::move(found), table);
  return table;
}

}  // namespace espalier
