#include "support/random_cases.h"

#include <algorithm>
#include <array>
#include <set>

#include "ontology/narrow.h"

namespace espalier::test {
namespace {

constexpr std::array spoken = {"on",
                               "ＯＮ",
                               "off",
                               "turn",
                               "red",
                               "New",
                               "york",
                               "7",
                               "２１",
                               "21.5",
                               "南京",
                               "京",
                               "e\u0301te\u0301",
                               "?"};
constexpr std::array spoken_values = {
    "twenty", "one",      "twenty-one", "five",  "hundred", "and",     "a",       "half",
    "point",  "-7",       "7:30",       "first", "second",  "%",       "minutes", "hour",
    "at",     "in",       "to",         "pm",    "may",     "next",    "friday",  "ago",
    "on7",    "New-York", "turnon",     "ete",   "南 京",   "tomorrow"};
constexpr std::array<TypeRule, 8> type_rules = {{{ValueType::number},
                                                 {ValueType::number, 5, 21},
                                                 {ValueType::integer, 0, 100},
                                                 {ValueType::digits},
                                                 {ValueType::ordinal},
                                                 {ValueType::percent},
                                                 {ValueType::duration},
                                                 {ValueType::time}}};
/// No two fold alike, so no slot is ambiguous whichever lists it joins.
constexpr std::array listed = {"on",   "turn on", "Off",  "turn", "red",    "New York",
                               "york", "21",      "南京", "été",  "unsaid", "never said"};
constexpr std::array patterns = {R"(\d+)", R"(\d+\.\d+)", "[一-龥]+", "o.*", R"((red|7)( \w+)?)"};
constexpr std::array fragments = {"a",  "get", "span", "intent", "required", " ",      ".",
                                  "{",  "}",   "[",    "]",      "(",        ")",      "=",
                                  "?",  "\"",  "\\",   "#",      "/",        ":",      "|",
                                  "车", "é",   "\t",   "\n",     "\x1b",     "\u00A0", "\u0085"};

}  // namespace

std::string RandomCases::awkward_text() {
  std::string text;
  for (int left = 1 + below(3); left > 0; --left) {
    text += pick(fragments);
  }
  return text;
}

std::vector<std::string> RandomCases::names(int count) {
  std::set<std::string> distinct;
  while (std::ssize(distinct) < count) {
    distinct.insert(below(2) == 0 ? awkward_text()
                                  : std::string(1, static_cast<char>('p' + below(4))));
  }
  std::vector<std::string> shuffled(distinct.begin(), distinct.end());
  std::ranges::shuffle(shuffled, random_);
  return shuffled;
}

SlotSpec RandomCases::slot(const std::string& name, const Ontology& ontology) {
  SlotSpec spec{.name = name, .required = below(3) == 0, .repeated = below(2) == 0};
  while (spec.rule == ValueRule{}) {
    spec.rule.span = below(3) == 0;
    for (const ValueList& list : ontology.lists) {
      if (below(3) == 0) {
        spec.rule.lists.push_back(list.name);
      }
    }
    if (below(3) == 0) {
      spec.rule.patterns.emplace_back(pick(patterns));
    }
    while (values_ != Values::none && below(2) == 0) {
      spec.rule.types.push_back(
          type_rules[below(type_rules.size() - (values_ == Values::all ? 0 : 1))]);
    }
  }
  spec.description = below(3) == 0 ? awkward_text() : "";
  return spec;
}

Ontology RandomCases::ontology(int size) {
  Ontology result;
  std::vector<std::string> forms(listed.begin(), listed.end());
  std::ranges::shuffle(forms, random_);
  auto form = forms.begin();
  for (const std::string& name : names(below(4))) {
    ValueList& list = result.lists.emplace_back(ValueList{name});
    for (int left = 1 + below(2); left > 0; --left) {
      list.entries.push_back({*form++});
      if (below(2) == 0) {
        list.entries.back().synonyms.push_back(*form++);
      }
    }
  }
  for (const std::string& domain_name : names(1 + below(size))) {
    DomainSpec domain{domain_name, {}, below(2) == 0 ? awkward_text() : ""};
    for (const std::string& intent_name : names(1 + below(size))) {
      IntentSpec& intent = domain.intents.emplace_back(
          IntentSpec{intent_name, {}, below(2) == 0 ? awkward_text() : ""});
      for (const std::string& slot_name : names(below(size + 1))) {
        intent.slots.push_back(slot(slot_name, result));
      }
    }
    result.domains.push_back(std::move(domain));
  }
  return result;
}

Ontology RandomCases::nested_ontology(int size) {
  Ontology result = ontology(size);
  for (DomainSpec& domain : result.domains) {
    for (IntentSpec& intent : domain.intents) {
      intent.group = &intent != domain.intents.data() && below(3) == 0 &&
                     find_named(result.lists, intent.name) == nullptr;
      for (SlotSpec& spec : intent.slots) {
        for (int left = below(3); left > 0; --left) {
          // A list would hide a child of its name.
          if (const std::string& child = pick(domain.intents).name;
              find_named(result.lists, child) == nullptr) {
            add_if_new(spec.rule.children, child);
          }
        }
        if (!spec.rule.children.empty() && below(3) == 0) {
          spec.rule = {.children = spec.rule.children};
        }
      }
    }
  }
  return result;
}

std::vector<std::string> RandomCases::learnt_values(const Ontology& ontology) {
  std::vector<std::string> values;
  for (const ValueList& list : ontology.lists) {
    for (const ListEntry& entry : list.entries) {
      if (below(3) > 0) {
        values.push_back(entry.value);
      }
    }
  }
  std::ranges::shuffle(values, random_);
  return values;
}

std::string RandomCases::utterance(int words) {
  std::string text = pick(spoken);
  for (int left = below(words); left > 0; --left) {
    text.append(below(8) == 0 ? " \t" : " ")
        .append(values_ != Values::none && below(3) > 0 ? pick(spoken_values) : pick(spoken));
  }
  return text;
}

}  // namespace espalier::test
