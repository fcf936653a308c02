#include "corpus/locate.h"

#include "grammar/brackets.h"
#include "support/errors.h"

namespace espalier::test {
namespace {

using testing::ElementsAre;

const Ontology trips = Ontology::parse(R"(
  values action { "on" = "turn on"  "up" }
  domain d { intent i { a: span repeated  b: span  act: action } })");

/// Where each slot is found to start, or -1 if it is implied.
std::vector<int> starts(const Record& record, std::vector<Problem>& problems) {
  std::vector<int> found;
  const Record located = locate(record, Grammar(Inventory(trips, {}), trips), problems);
  for (const Intent& intent : located.frame.domains[0].intents) {
    for (const Slot& slot : intent.slots) {
      found.push_back(slot.offsets ? slot.offsets->start : -1);
    }
  }
  return found;
}

std::vector<int> starts(const std::string& input, const std::string& intents) {
  std::vector<Problem> problems;
  std::vector<int> found = starts({input, parse_brackets("{ d " + intents + " }")}, problems);
  EXPECT_TRUE(problems.empty());
  return found;
}

TEST(Locate, PrefersAWholeWordToPartOfOne) {
  EXPECT_THAT(starts("carpet in the car", "[ i ( a = car ) ]"), ElementsAre(14));
}

TEST(Locate, GivesEachIntentTheOccurrenceBesideItsOtherSlots) {
  EXPECT_THAT(starts("open the window and open the trunk",
                     "[ i ( a = open ) ( b = window ) ] [ i ( a = open ) ( b = trunk ) ]"),
              ElementsAre(0, 9, 20, 29));
  EXPECT_THAT(starts("go go", "[ i ( a = go ) ] [ i ( a = go ) ]"), ElementsAre(0, 3));
  EXPECT_THAT(starts("go go", "[ i ( a = go ) ( a = go ) ]"), ElementsAre(0, 3));
}

TEST(Locate, LetsIntentsShareASpanThatIsSaidOnce) {
  EXPECT_THAT(starts("open x and y", "[ i ( a = open ) ( b = x ) ] [ i ( a = open ) ( b = y ) ]"),
              ElementsAre(0, 5, 0, 11));
}

TEST(Locate, FindsAListedValueByItsLongestSynonymOrElseImpliesIt) {
  EXPECT_THAT(starts("do turn on", "[ i ( act = on ) ]"), ElementsAre(3));
  EXPECT_THAT(starts("the front", "[ i ( act = on ) ]"), ElementsAre(-1));
}

TEST(Locate, TrustsThatASlotWithoutOffsetsIsImpliedWhenOthersHaveThem) {
  std::vector<Problem> problems;
  const Frame frame{{{"d", {{"i", {{"b", "cold", {}, Offsets{0, 4}}, {"act", "up"}}}}}}};
  EXPECT_THAT(starts({"cold up here", frame}, problems), ElementsAre(0, -1));
}

TEST(Locate, WidensASpanThatCutsATokenAndSaysSo) {
  std::vector<Problem> problems;
  const Frame frame{{{"d", {{"i", {{"b", "indow", {}, Offsets{3, 8}}}}}}}};
  EXPECT_THAT(starts({"a windows", frame, "rows:7"}, problems), ElementsAre(2));
  ASSERT_EQ(problems.size(), 1);
  EXPECT_EQ(problems[0].place, "rows:7");
  EXPECT_EQ(problems[0].message, R"(the value "indow" cuts a token, so it is learnt as "windows")");
}

}  // namespace
}  // namespace espalier::test
