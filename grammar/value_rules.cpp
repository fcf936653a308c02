#include "grammar/value_rules.h"

#include <algorithm>

namespace espalier {

ValueRules::ValueRules(const std::vector<std::string>& learnt) {
  add({}, {});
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
}

int ValueRules::add(const ValueRule& rule, const Ontology& ontology) {
  const auto [known, added] = rules_.emplace(rule, static_cast<int>(rules_.size()));
  const int index = known->second;
  if (!added) {
    return index;
  }
  std::vector<ValueId>& values = values_by_rule_.emplace_back();
  for (const std::string& name : rule.lists) {
    for (const ListEntry& entry : find_named(ontology.lists, name)->entries) {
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

SpanTable ValueRules::match(const Utterance& utterance) const {
  SpanTable table;
  std::vector<std::vector<Match>> found(rules_.size());
  const auto keep = [&](int rule, Match match) {
    std::vector<Match>& matches = found[rule];
    if (matches.empty() || matches.back().first != match.first ||
        matches.back().last != match.last) {
      matches.push_back(match);
    }
  };
  for (int first = 0; first < utterance.size(); ++first) {
    table.token_hashes.push_back(TextHash{}(utterance.folded({first, first})));
    for (int last = first; last < utterance.size(); ++last) {
      const std::string_view folded = utterance.folded({first, last});
      const auto form = folded.size() <= longest_form_ ? forms_.find(folded) : forms_.end();
      if (form != forms_.end()) {
        for (const Meaning& meaning : form->second) {
          keep(meaning.rule, {first, last, meaning.value});
        }
      }
      for (const auto& [source, use] : patterns_) {
        if (use.pattern.matches(folded)) {
          std::ranges::for_each(use.rules, [&](int rule) { keep(rule, {first, last}); });
        }
      }
    }
  }
  for (const std::vector<Match>& matches : found) {
    const int first = static_cast<int>(table.matches.size());
    table.matches.insert(table.matches.end(), matches.begin(), matches.end());
    table.rules.push_back({first, static_cast<int>(table.matches.size())});
  }
  return table;
}

}  // namespace espalier
