#include "grammar/value_rules.h"
#include "grammar/request_lists.h"

#include <gmock/gmock.h>

#include "support/random_cases.h"

namespace espalier::test {
namespace {

using Matches = std::vector<std::tuple<int, int, ValueId>>;

TEST(ValueRules, FindJustWhatTryingEverySpanFinds) {
  const auto lists = std::make_shared<CompiledLists>(std::vector<std::string>(), "en");
  const ListRef place = lists->add(
      {"place", {{"new york", {"new york city", "york", "b-7 gate"}}, {"南京", {"南 京 7"}}}});
  const std::vector<std::string> words = {"new ", "york ", "York", "city ", "b",  "-", "7",
                                          "7 ",   "gate ", "南",   "南 ",   "京", " ", "["};
  RandomCases cases(1);
  for (const char* source :
       {R"(\d+)", R"(\d*)", R"(7|7 ?-? ?7)", R"(^\d+$)", R"(\b7\b)", ".+", R"(ork|[^ ]+ city)",
        R"(.京|b\B.*?)", R"(^(\pL+ ?){2,30}$)", R"((?:\S*|\s)*7{2,}-?)", R"([^b]{9,}(|b.{3}))",
        R"(\b.+\b)", R"(\[^b.*|7.*)"}) {
    const Pattern pattern(source);
    ValueRules rules(lists);
    const int rule = rules.add({{place}, {source, "7"}}, {{source, pattern}, {"7", Pattern("7")}});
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
  const auto lists = std::make_shared<CompiledLists>(std::vector<std::string>(), "en");
  ValueRules rules(lists);
  rules.add({{lists->add(ontology.lists[0])}}, {});
  const SpanTable table = rules.match(Utterance(ontology.lists[0].entries[1].value));
  ASSERT_EQ(table.matches.size(), 2);
  EXPECT_EQ(rules.text_of(table.matches[0].value, table), ontology.lists[0].entries[1].value);
  EXPECT_EQ(rules.text_of(table.matches[1].value, table), "a b");
}

TEST(RequestLists, MatchInTheirFirstTextsJustWhatTheWholeListsDo) {
  const std::vector<std::string> words = {
      "Zoë ",    "zoe ", "Øre ",  "ore ", "two ",   "2 ", "twenty ", "minus ", "-",
      "second ", "2nd ", "room ", "Room", " ",      "& ", "and ",    "zwei ",  "二",
      "南 ",     "京",   "三",    "3",    "が",     "か", "Ифе ",    "ифе",    "ＡＢ ",
      "a.b ",    "O’",   "o'",    "🙂",   "\u200B", "ß ", "ss ",     "(",      "١ "};
  RandomCases cases(1);
  const auto phrase = [&](int most_words) {
    std::string text;
    for (int count = 1 + cases.below(most_words); count > 0; --count) {
      text += cases.pick(words);
    }
    return text;
  };
  int loose = 0;
  for (const char* language : {"en", "de", "zh"}) {
    const auto none = std::make_shared<CompiledLists>(std::vector<std::string>(), language);
    ValueRules rules(none);
    rules.add({{{.overlay_name = "names"}}}, {});
    const auto list = std::make_shared<ValueList>("names");
    while (list->entries.size() < 150) {
      list->entries.push_back({phrase(2), {phrase(3)}});
    }
    const auto whole = std::make_shared<CompiledLists>(none.get());
    whole->add(*list);
    for (int round = 0; round < 150; ++round) {
      const Utterance utterance(phrase(6));
      const auto found_in = [&](CompiledLists::Shared overlay) {
        const SpanTable table = rules.match(utterance, std::move(overlay));
        std::vector<std::tuple<int, int, std::string>> found;
        for (const Match& match : table.matches) {
          loose += match.loose ? 1 : 0;
          for (const ValueId entry : table.entries_of(match)) {
            found.emplace_back(match.first, match.last, rules.text_of(entry, table));
          }
        }
        return found;
      };
      RequestLists::Recent recent;
      ASSERT_EQ(found_in(RequestLists(*none, {list}, recent).overlay_for(utterance.text())),
                found_in(whole))
          << utterance.text() << " in " << language;
    }
  }
  EXPECT_GT(loose, 100);
}

TEST(RequestLists, AreCompiledOnceIfTheyKeepComingButNeverTakenForOthers) {
  const CompiledLists none({}, "en");
  RequestLists::Recent recent;
  const auto overlay_of = [&](const ValueList& list) {
    return RequestLists(none, {std::make_shared<ValueList>(list)}, recent).overlay_for("call bob");
  };
  const ValueList usual{"names", {{"Robert", {"bob"}}}};
  for (int use = 0; use < 10; ++use) {
    overlay_of(usual);
  }
  EXPECT_EQ(overlay_of(usual), overlay_of(usual));
  EXPECT_NE(overlay_of(usual), overlay_of({"names", {{"Robert"}, {"bob"}}}));
  EXPECT_NE(overlay_of(usual), overlay_of({"names", {{"Robertbob"}}}));
  EXPECT_NE(overlay_of(usual), overlay_of({"others", usual.entries}));
}

}  // namespace
}  // namespace espalier::test
