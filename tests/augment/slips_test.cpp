#include "augment/slips.h"

#include <gmock/gmock.h>
#include <set>

#include "augment/edit.h"

namespace espalier::test {
namespace {

TEST(Slips, AreOfEachKindAndKeepSlotsOnTheirWordsAndNumbersAsTheyAre) {
  const Slot thing{"thing", "bedroom lamp", {}, Offsets{8, 20}};
  const Record row{"dim the bedroom lamp to 40", {{{"d", {{"i", {thing}}}}}}};
  const Slips slips({row}, Phrases("en"));
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed)
  std::set<std::string> made;
  for (int trial = 0; trial < 3000; ++trial) {
    Record changed = row;
    const bool made_one = slips.make_one(changed, random);
    ASSERT_EQ(made_one, changed.input != row.input);
    const Slot& slot = changed.frame.domains[0].intents[0].slots[0];
    ASSERT_EQ(text_at(changed.input, slot.offsets.value_or(Offsets())), slot.value);
    ASSERT_THAT(changed.input, testing::EndsWith(" 40"));
    made.insert(changed.input);
  }
  EXPECT_THAT(
      made, testing::IsSupersetOf({"dim the bedroom lmap to 40", "dim bedroom lamp to 40",
                                   "dim the bed room lamp to 40", "dimthe bedroom lamp to 40",
                                   "dim the bedroom lamp two 40", "dim the bedroom lamps to 40"}));
}

TEST(Slips, InChineseAreHomophones) {
  const Slips slips({{"打开大灯"}, {"等一下"}}, Phrases("zh"));
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed)
  std::set<std::string> made;
  for (int trial = 0; trial < 200; ++trial) {
    made.insert(slips.misheard("开灯", random));
  }
  EXPECT_THAT(made, testing::UnorderedElementsAre("开灯", "开等"));
}

}  // namespace
}  // namespace espalier::test
