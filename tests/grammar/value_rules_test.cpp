#include "grammar/value_rules.h"

#include <gmock/gmock.h>

#include "support/random_cases.h"

namespace espalier::test {
namespace {

using Matches = std::vector<std::tuple<int, int, ValueId>>;

TEST(ValueRules, FindJustWhatTryingEverySpanFinds) {
  const Outline outline = Outline::of(Ontology::parse(R"(
    values place { "new york" = "new york city", "york", "b-7 gate"  "南京" = "南 京 7" }
    domain trip { intent go { to: place } })"),
                                      {});
  const std::vector<std::string> words = {"new ", "york ", "York", "city ", "b",  "-", "7",
                                          "7 ",   "gate ", "南",   "南 ",   "京", " ", "["};
  RandomCases cases(1);
  for (const char* source :
       {R"(\d+)", R"(\d*)", R"(7|7 ?-? ?7)", R"(^\d+$)", R"(\b7\b)", ".+", R"(ork|[^ ]+ city)",
        R"(.京|b\B.*?)", R"(^(\pL+ ?){2,30}$)", R"((?:\S*|\s)*7{2,}-?)", R"([^b]{9,}(|b.{3}))",
        R"(\b.+\b)", R"(\[^b.*|7.*)"}) {
    ValueRules rules(outline.lists);
    const int rule = rules.add({.lists = {"place"}, .patterns = {source, "7"}},
                               ListIndex(outline.ontology.lists));
    const Pattern pattern(source);
    for (int round = 0; round < 200; ++round) {
      std::string text;
      for (int count = round % 20 == 0 ? 90 : cases.below(9); count > 0; --count) {
        text += cases.pick(words);
      }
      const Utterance utterance(text);
      const SpokenNumbers numbers = rules.reader().numbers(utterance);
      Matches expected;
      for (int first = 0; first < utterance.size(); ++first) {
        for (int last = first; last < utterance.size(); ++last) {
          const std::string_view said = utterance.folded({first, last});
          if (const ValueId value =
                  numbers.is_cut_by({first, last}) ? ValueId::none : rules.lookup(rule, said);
              value != ValueId::none || said == "7" || pattern.matches(said)) {
            expected.emplace_back(first, last, value);
          }
        }
      }
      const SpanTable table = rules.match(utterance);
      Matches found;
      for (int at = table.rules[rule].first; at < table.rules[rule].past; ++at) {
        if (const Match& match = table.matches[at]; !match.loose) {
          found.emplace_back(match.first, match.last, match.value);
        }
      }
      ASSERT_EQ(found, expected) << source << " in " << text;
    }
  }
}

TEST(ValueRules, FindAFormOfAnyLength) {
  std::string form = "a";
  Ontology ontology{.lists = {{"long"}}};
  for (int words = 1; words < 1'000'000; ++words, form += " a") {
    if (words == 1 || words == 60) {
      ontology.lists[0].entries.push_back({form + " b"});
    }
  }
  ontology.lists[0].entries.push_back({form});
  const Outline outline = Outline::of(ontology, {});
  ValueRules rules(outline.lists);
  rules.add({.lists = {"long"}}, ListIndex(outline.ontology.lists));
  const SpanTable table = rules.match(Utterance(ontology.lists[0].entries[1].value));
  ASSERT_EQ(table.matches.size(), 2);
  EXPECT_EQ(rules[table.matches[0].value], ontology.lists[0].entries[1].value);
  EXPECT_EQ(rules[table.matches[1].value], "a b");
}

}  // namespace
}  // namespace espalier::test
