#include "grammar/value_rules.h"

#include <algorithm>

namespace espalier {
namespace {

/// Longer beginnings of a form are not kept: together they would grow as the square of its length.
constexpr std::size_t beginning_bytes = 48;

}  // namespace

ValueRules::ValueRules(const std::vector<std::string>& learnt) {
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

void ValueRules::add_form(const std::string& form, Meaning meaning) {
  const std::string folded = fold(form);
  if (lookup(meaning.rule, folded) == ValueId::none) {
    forms_[folded].push_back(meaning);
    longest_form_ = std::max(longest_form_, folded.size());
  }
  for (auto end = folded.find(' '); end <= beginning_bytes; end = folded.find(' ', end + 1)) {
    forms_.try_emplace(folded.substr(0, end));
  }
}

int ValueRules::add(const ValueRule& rule, const ListIndex& lists) {
  const auto [known, added] = rules_.emplace(rule, static_cast<int>(rules_.size()));
  const int index = known->second;
  if (!added) {
    return index;
  }
  std::vector<ValueId>& values = values_by_rule_.emplace_back();
  for (const std::string& name : rule.lists) {
    for (const ListEntry& entry : lists.find(name)->entries) {
      values.push_back(intern(entry.value));
      add_form(entry.value, {index, values.back()});
      for (const std::string& synonym : entry.synonyms) {
        add_form(synonym, {index, values.back()});
      }
    }
  }
  std::ranges::sort(values);
  values.erase(std::ranges::unique(values).begin(), values.end());
  for (const std::string& source : rule.patterns) {
    patterns_.try_emplace(source, Pattern(source)).first->second.rules.push_back(index);
  }
  return index;
}

ValueId ValueRules::lookup(int rule, std::string_view folded) const {
  const auto form = forms_.find(folded);
  if (form == forms_.end()) {
    return ValueId::none;
  }
  const auto meaning = std::ranges::find(form->second, rule, &Meaning::rule);
  return meaning == form->second.end() ? ValueId::none : meaning->value;
}

void ValueRules::find_forms(const Utterance& utterance, std::vector<Found>& found) const {
  for (int first = 0; first < utterance.size(); ++first) {
    for (int last = first; last < utterance.size(); ++last) {
      const std::string_view folded = utterance.folded({first, last});
      if (folded.size() > longest_form_) {
        break;
      }
      if (const auto form = forms_.find(folded); form != forms_.end()) {
        for (const Meaning& meaning : form->second) {
          found.push_back({meaning.rule, {first, last}, meaning.value});
        }
      } else if (folded.size() <= beginning_bytes && last + 1 < utterance.size() &&
                 utterance.tokens()[last + 1].after_space) {
        break;
      }
    }
  }
}

void ValueRules::PatternUse::find(const Utterance& utterance, std::vector<Found>& found) const {
  std::string_view candidate;
  for (int first = 0; first < utterance.size(); ++first) {
    const std::string_view rest = utterance.folded({first, utterance.size() - 1});
    if (first == 0 || candidate.data() < rest.data()) {
      candidate = pattern.first_candidate(rest);
    }
    for (int last = first; candidate.data() == rest.data() && last < utterance.size(); ++last) {
      const std::string_view folded = utterance.folded({first, last});
      if (folded.size() > candidate.size()) {
        break;
      }
      if (pattern.matches(folded)) {
        std::ranges::for_each(rules, [&](int rule) { found.push_back({rule, {first, last}}); });
      }
    }
  }
}

SpanTable ValueRules::match(const Utterance& utterance) const {
  std::vector<Found> found;
  find_forms(utterance, found);
  for (const auto& [source, use] : patterns_) {
    use.find(utterance, found);
  }
  const auto place = [](const Found& each) { return std::pair(each.rule, each.span); };
  std::ranges::stable_sort(found, {}, place);
  found.erase(std::ranges::unique(found, {}, place).begin(), found.end());

  SpanTable table;
  table.token_hashes.reserve(utterance.size());
  for (int at = 0; at < utterance.size(); ++at) {
    table.token_hashes.push_back(TextHash{}(utterance.folded({at, at})));
  }
  table.rules.resize(rules_.size());
  for (int rule = 0; RowRange& rows : table.rules) {
    rows.first = rows.past = static_cast<int>(table.matches.size());
    for (; rows.past < std::ssize(found) && found[rows.past].rule == rule; ++rows.past) {
      const Found& own = found[rows.past];
      table.matches.push_back({own.span.first, own.span.last, own.value});
    }
    ++rule;
  }
  return table;
}

}  // namespace espalier
