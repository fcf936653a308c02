#include <gmock/gmock.h>

#include "augment/edit.h"
#include "augment/longer_lists.h"
#include "grammar/brackets.h"
#include "training/rows.h"

namespace espalier::test {
namespace {

/// Each different text that 300 draws make of the first of `rows`, which are in bracket notation.
std::set<std::string> lengthened(const std::vector<std::pair<std::string, std::string>>& rows) {
  const Ontology ontology = Ontology::parse(R"(
    values topping { "ham" "egg" "corn" = "maíz"  "olives" }
    domain d { intent i { with: topping repeated  for: span repeated  size: span } })");
  std::vector<Record> records;
  records.reserve(rows.size());
  for (const auto& [text, slots] : rows) {
    records.push_back({text, parse_brackets("{ d [ i " + slots + " ] }")});
  }
  std::vector<Problem> problems;
  const std::vector<Record> located = locate_all(records, ontology, problems);
  const Phrases phrases;
  const ListLengthener lengthener(located, ontology, phrases);
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed)
  std::set<std::string> texts;
  for (int draw = 0; draw < 300; ++draw) {
    Record row = located.at(0);
    lengthener.lengthen(row, random);
    for (const Slot& slot : row.frame.domains[0].intents[0].slots) {
      EXPECT_EQ(text_at(row.input, slot.offsets.value_or(Offsets())),
                slot.raw.value_or(slot.value));
    }
    texts.insert(row.input);
  }
  return texts;
}

TEST(LongerLists, GainValuesThatOtherRowsSayAndKeepEverySlotOnItsWords) {
  EXPECT_THAT(lengthened({{"ham and egg, large", "( with = ham ) ( with = egg ) ( size = large )"},
                          {"maíz", "( with = corn )"},
                          {"olives", "( with = olives )"}}),
              testing::AllOf(testing::IsSupersetOf({"ham and egg, large", "ham maíz and egg, large",
                                                    "ham, olives and egg, large"}),
                             testing::Contains(testing::ContainsRegex("olives.*maíz and egg")),
                             testing::Each(testing::Not(testing::ContainsRegex("egg.*egg")))));
}

TEST(LongerLists, AreNotMadeOfALoneValueOrOfValuesThatAreNoList) {
  for (const auto& [text, slots] : {std::pair("extra ham", "( with = ham )"),
                                    {"ham under the egg", "( with = ham ) ( with = egg )"},
                                    {"for uncle Bob", "( for = uncle ) ( for = Bob )"}}) {
    EXPECT_THAT(lengthened({{text, slots}, {"olives for Jo", "( with = olives ) ( for = Jo )"}}),
                testing::ElementsAre(text));
  }
}

}  // namespace
}  // namespace espalier::test
