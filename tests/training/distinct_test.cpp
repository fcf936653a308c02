// Rows that repeat or join others, and rows of rare intents.

#include "corpus/distinct.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "augment/sample.h"
#include "corpus/induce.h"
#include "grammar/brackets.h"
#include "training/rows.h"

namespace espalier::test {
namespace {

class JoinedRows : public testing::Test {
 protected:
  void add(const std::string& text, const std::string& intents) {
    rows.push_back({text, parse_brackets("{ home " + intents + " }")});
  }

  /// Enough for the rows to look made by joining.
  void repeat_the_first_join() { rows.insert(rows.end(), 5, Record(rows[2])); }

  void SetUp() override {
    add("lock the door", "[ lock ( what = door ) ]");
    add("play jazz", "[ play ( music = jazz ) ]");
    add("play jazz and then lock the door", "[ play ( music = jazz ) ] [ lock ( what = door ) ]");
  }

  /// Each as its text, and then the words at each slot's offsets.
  std::vector<std::string> distinct() const {
    std::vector<Problem> problems;
    std::vector<std::string> found;
    for (const Record& row : distinct_requests(locate_all(rows, induce(rows), problems))) {
      found.push_back(row.input);
      for (const Intent& intent : row.frame.domains.at(0).intents) {
        const auto [start, end] = intent.slots.at(0).offsets.value_or(Offsets());
        found.back() += " | " + row.input.substr(start, end - start);
      }
    }
    EXPECT_THAT(problems, testing::IsEmpty());
    return found;
  }

  std::vector<Record> rows;
};

TEST_F(JoinedRows, GiveEachRequestOnceEvenIfItIsNeverSaidAlone) {
  add("Lock the door", "[ lock ( what = door ) ]");
  add("dim the lamp and then open the gate and then play jazz",
      "[ dim ( what = lamp ) ] [ open ( what = gate ) ] [ play ( music = jazz ) ]");
  add("lock the door and then open the gate", "[ lock ( what = door ) ] [ open ( what = gate ) ]");
  EXPECT_THAT(distinct(),
              testing::UnorderedElementsAre("lock the door | door", "play jazz | jazz",
                                            "dim the lamp | lamp", "open the gate | gate"));
}

TEST_F(JoinedRows, AreCutAtAConnectiveThatOnlyRowsOfThreeHave) {
  add("lock the door, play jazz and then dim the lamp",
      "[ lock ( what = door ) ] [ play ( music = jazz ) ] [ dim ( what = lamp ) ]");
  add("dim the lamp", "[ dim ( what = lamp ) ]");
  EXPECT_THAT(distinct(), testing::SizeIs(3));
}

TEST_F(JoinedRows, StayWholeIfAPartMeansSomethingElseAlone) {
  repeat_the_first_join();
  add("lock the door and then the gate", "[ lock ( what = door ) ] [ lock ( what = gate ) ]");
  add("dim the lamp and then play jazz",
      "[ dim ( what = lamp ) ] [ play ( music = jazz ) ( volume = low ) ]");
  rows.push_back(
      {"dim the lamp and then lock the door",
       parse_brackets("{ home [ dim ( what = lamp ) ] } { car [ lock ( what = door ) ] }")});
  rows.push_back({"hello and then play jazz", {{{"empty"}, rows[2].frame.domains[0]}}});
  rows.push_back({"hello", {{{"empty"}, rows[0].frame.domains[0]}}});
  EXPECT_EQ(distinct_requests(rows).size(), 2 + 5);
}

TEST_F(JoinedRows, OfNaturalSpeechAreCutOnlyIntoRequestsThatAreAllKnown) {
  add("play jazz and then louder", "[ play ( music = jazz ) ] [ raise ( how = louder ) ]");
  for (const std::string room : {"hall", "shed"}) {
    add("dim and warm the " + room,
        fmt::format("[ dim ( in = {0} ) ] [ warm ( in = {0} ) ]", room));
  }
  EXPECT_THAT(distinct(), testing::Contains("play jazz and then louder | jazz | louder"));
  EXPECT_THAT(distinct(), testing::SizeIs(5));
}

TEST_F(JoinedRows, KeepTheCommonestFrameOfAText) {
  for (const char* intent : {"[ call ]", "[ pause ]", "[ pause ]"}) {
    add("stop", intent);
  }
  EXPECT_EQ(print_brackets(distinct_requests(rows).back().frame), "{ home [ pause ] }");
  EXPECT_EQ(distinct_requests(rows).size(), 3);
}

TEST_F(JoinedRows, StayWholeWhereACutWouldPartASlotFromItsIntent) {
  repeat_the_first_join();
  add("lock the door and then open it", "[ lock ( what = door ) ] [ open ( what = door ) ]");
  add("play jazz and then blues and dim the lamp",
      "[ play ( music = jazz and then blues ) ] [ dim ( what = lamp ) ]");
  EXPECT_THAT(distinct(),
              testing::IsSupersetOf(
                  {"lock the door and then open it | door | door",
                   "play jazz and then blues and dim the lamp | jazz and then blues | lamp"}));
}

TEST_F(JoinedRows, NeedNoOffsetsAndMayBePastALimit) {
  repeat_the_first_join();
  std::string endless = "lock the door";
  for (int count = 0; count < 2000; ++count) {
    endless += " now";
  }
  add("play jazz and then " + endless, "[ play ( music = jazz ) ] [ lock ( what = door ) ]");
  add("lock the door and then open it", "[ lock ( what = door ) ] [ open ( what = door ) ]");
  add("play jazz and then open the gate", "[ play ( music = jazz ) ] [ open ( what = gate ) ]");
  std::vector<std::string> texts;
  std::ranges::transform(distinct_requests(rows), std::back_inserter(texts), &Record::input);
  EXPECT_THAT(texts, testing::ElementsAre("lock the door", "play jazz", endless,
                                          "lock the door and then open it", "open the gate"));
}

TEST(Balancing, RepeatsARowByHowRareItsRarestIntentIs) {
  std::vector<Record> rows(35, {"on", parse_brackets("{ home [ on ] }")});
  rows.insert(rows.end(), 4, {"off", parse_brackets("{ home [ off ] }")});
  rows.push_back({"on, dim", parse_brackets("{ home [ on ] [ dim ] }")});
  rows.push_back({"hello"});
  const auto turns = [&](double balance) {
    const std::vector<std::size_t> places = balanced_places(rows, balance);
    return std::vector{std::ranges::count(places, 0), std::ranges::count(places, 35),
                       std::ranges::count(places, 39), std::ranges::count(places, 40)};
  };
  EXPECT_THAT(turns(0), testing::ElementsAre(1, 1, 1, 1));
  EXPECT_THAT(turns(0.5), testing::ElementsAre(1, 3, 6, 6));
  EXPECT_THAT(turns(1), testing::ElementsAre(1, 9, 16, 16));
}

}  // namespace
}  // namespace espalier::test
