// Entries that words only sound like, misspell or inflect.

#include <gmock/gmock.h>
#include <format>

#include "grammar/request_lists.h"
#include "grammar/validator.h"
#include "grammar/walk.h"
#include "io/unicode.h"

namespace espalier::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

const CommonWords common{
    .ordinary = "the to text that in", .frequent = "gold", .real = "daniela jane tim zoe"};

/// An ontology whose one slot takes the list `l`.
class Listed {
 public:
  explicit Listed(const std::string& entries, const std::string& before = "values l",
                  const std::string& rule = "l")
      : ontology_(Ontology::parse(
            std::format("{} {{ {} }} domain d {{ intent i {{ s: {} }} }}", before, entries, rule))),
        grammar_(Inventory(ontology_, {}), ontology_, Grammar::RowLists::yes, common) {}

  /// What the slot holds if the search takes all of `words`.
  Slot slot_for(const std::string& words, const std::vector<ValueList>& brought = {}) const try {
    const Utterance text(words);
    const SpanTable spans = grammar_.rules().match(text, grammar_.overlay(brought));
    const Frame said = frame_with({"s", words, {}, Offsets{0, count_code_points(words)}});
    const Frame frame = frame_of(walk_of(said, grammar_, text, spans), grammar_, text, spans);
    EXPECT_THAT(Validator(ontology_).with({.lists = brought}).check(frame, words), IsEmpty());
    return frame.domains[0].intents[0].slots[0];
  } catch (const InputError&) {
    return {};
  }

  std::string value_for(const std::string& words) const { return slot_for(words).value; }

  bool is_valid(const Slot& slot, const std::string& input) const {
    return Validator(ontology_).check(frame_with(slot), input).empty();
  }

 private:
  static Frame frame_with(const Slot& slot) { return {{{"d", {{"i", {slot}}}}}}; }

  Ontology ontology_;
  Grammar grammar_;
};

TEST(SimilarEntries, AreFoundBySoundSpellingInflectionAndOrder) {
  const Listed all(R"("Sean" "Cathryn" "coffee" "Samosa" "Study Ceiling Lights" "close" "Amanda"
                      "Doctor Okafor" "Nando's")");
  for (const auto& [words, entry] : {std::pair{"Shaun", "Sean"},
                                     {"Katherine", "Cathryn"},
                                     {"cofee", "coffee"},
                                     {"colse", "close"},
                                     {"samosas", "Samosa"},
                                     {"a man duh", "Amanda"},
                                     {"dr okafor", "Doctor Okafor"},
                                     {"ceiling lights in the study", "Study Ceiling Lights"}}) {
    const Slot slot = all.slot_for(words);
    EXPECT_EQ(slot.value, entry) << words;
    EXPECT_EQ(slot.raw, words);
    EXPECT_EQ(slot.match, SlotMatch::similar) << words;
  }
  EXPECT_EQ(all.slot_for("coffee").match, SlotMatch::list);
}

TEST(SimilarEntries, AreFoundInPinyinAndInAnyAlphabet) {
  EXPECT_EQ(Listed(R"("张伟" "李娜")", "language zh values l").value_for("章威"), "张伟");
  EXPECT_EQ(Listed(R"("上海")", "language zh values l").value_for("海上"), "");
  EXPECT_EQ(Listed(R"("Wohnzimmer")", "language de values l").value_for("Wonzimmers"),
            "Wohnzimmer");
  EXPECT_EQ(Listed(R"("Екатерина")", "language ru values l").value_for("Екатерине"), "Екатерина");
}

TEST(SimilarEntries, NeverDifferInWhatChangesTheMeaning) {
  const Listed all(R"("Mary" "Bob" "sweetened" "increase" "Conference Room 12" "vitamin c" "cold"
                      "left to right" "Office Ten" "Peter Anderson" "Outdoor Lights" "Henry II" "Heater >5" "Heater O")");
  for (const char* words : {"Zed", "unsweetened", "unsweetend", "indoor lights", "Henry III",
                            "heatr <5", "heatr A", "decrease", "conferense room 13", "vitamine d",
                            "gold", "right to left", "offise two", "Monica Anderson"}) {
    EXPECT_EQ(all.value_for(words), "") << words;
  }
  EXPECT_EQ(all.value_for("conferense room 12"), "Conference Room 12");
}

TEST(SimilarEntries, AreLessLikelyTheFurtherTheyAreAndShareNearTies) {
  const Listed one(R"("Jacqueline")");
  EXPECT_GT(one.slot_for("Jackweline").confidence, one.slot_for("Yackleen").confidence);
  EXPECT_GT(one.slot_for("Yackleen").confidence, 0);
  EXPECT_THAT(Listed(R"("Catherine" "Katherine" "Bob")").slot_for("Kathrine").candidates,
              ElementsAre("Catherine", "Katherine"));
}

TEST(SimilarEntries, AreLessLikelyThanARealWordThatSoundsOtherwise) {
  const Listed all(R"("Daniel" "Tom Baker" "Zoey" "Ann" "Ann")");
  EXPECT_LT(all.slot_for("Daniela").confidence, 0.5);
  EXPECT_LT(all.slot_for("Tim Baker").confidence, 0.5);
  EXPECT_GT(all.slot_for("Tomm Baker").confidence, 0.9);
  EXPECT_GT(all.slot_for("Anne").confidence, 0.5);
  EXPECT_THAT(all.slot_for("Anne").candidates, IsEmpty());
}

TEST(SimilarEntries, AreNotTakenForAWordThatAnotherOfTheOntologysEntriesHas) {
  EXPECT_EQ(Listed(R"("coffee")").value_for("koffee"), "coffee");
  EXPECT_NE(Listed(R"("coffee" "koffee krunch bar")").value_for("koffee"), "coffee");
}

TEST(SimilarEntries, LeaveAnOpenSlotItsWordsUnlessAnEntryIsTheLikelier) {
  const Listed open(R"("Ted" "Philippa")", "values l", "l | span");
  EXPECT_EQ(open.value_for("Filipa"), "Philippa");
  EXPECT_EQ(open.value_for("Zed"), "Zed");
}

TEST(SimilarEntries, AreNotOfferedByAnExactListNorByARequestsListOfItsName) {
  const std::vector<ValueList> brought = {{"l", {{"Cathryn"}}}};
  EXPECT_EQ(Listed(R"("Bob")").slot_for("Katherine", brought).value, "Cathryn");
  const Listed exact(R"("coffee")", "values l exact");
  EXPECT_EQ(exact.value_for("cofee"), "");
  EXPECT_EQ(exact.slot_for("Katherine", brought).value, "");
  const Ontology written =
      Ontology::parse(R"(values l exact { "a" } domain d { intent i { s: l } })");
  EXPECT_TRUE(Ontology::parse(written.print()).lists.at(0).exact);
}

TEST(SimilarEntries, AreValidOnlyIfListedAndSaid) {
  const Listed all(R"("coffee")");
  Slot slot = all.slot_for("cofee");
  EXPECT_FALSE(Listed(R"("coffee")", "values l exact").is_valid(slot, "cofee"));
  EXPECT_FALSE(Listed(R"("tea")").is_valid(slot, "cofee"));
  EXPECT_FALSE(all.is_valid(slot, "water"));
  slot.match.reset();
  EXPECT_FALSE(all.is_valid(slot, "cofee"));
}

TEST(SimilarEntries, AreFoundAmongManyAndHoweverOftenAListIsSent) {
  auto list = std::make_shared<ValueList>(ValueList{"l", {{"Gwendolyn Fairclough"}}});
  for (int number = 0; number < 5000; ++number) {
    const auto letter = [&](int place) { return "bdklmnprst"[number / place % 10]; };
    list->entries.push_back({{letter(1), 'a', letter(10), 'o', letter(100), 'i', letter(1000)}});
  }
  const CompiledLists below({}, "en", common);
  RequestLists::Recent recent;
  const RequestLists lists(below, {list}, recent);
  const std::string text = "text Quendolin Fairclow that";
  for (int use = 0; use < 12; ++use) {
    const CompiledLists::Shared overlay = lists.overlay_for(text);
    const std::vector<SimilarSpan> found = overlay->similar()->find(Utterance(text));
    ASSERT_EQ(found.size(), 1);
    EXPECT_EQ(found[0].span, (TokenSpan{1, 2}));
    EXPECT_EQ((*overlay)[overlay->value_of(found[0])], "Gwendolyn Fairclough");
  }
}

}  // namespace
}  // namespace espalier::test
