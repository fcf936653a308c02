// What types and lists take, in the search and in the validator.

#include <gmock/gmock.h>
#include <format>

#include "grammar/validator.h"
#include "grammar/walk.h"
#include "io/unicode.h"
#include "support/errors.h"

namespace espalier::test {
namespace {

using testing::ElementsAre;

/// An ontology with one slot, called `s`.
class OneSlot {
 public:
  explicit OneSlot(const std::string& rule, const std::string& before = "")
      : ontology_(
            Ontology::parse(std::format("{} domain d {{ intent i {{ s: {} }} }}", before, rule))),
        grammar_(Inventory(ontology_, {}), ontology_),
        validator_(ontology_) {}

  /// What the slot holds if the search takes the words in [brackets], or nothing if it cannot.
  std::optional<Slot> takes(const std::string& marked) const {
    const auto [text, slot] = unmarked(marked);
    const Utterance utterance(text);
    const SpanTable spans = grammar_.rules().match(utterance);
    try {
      const Frame frame = frame_of(walk_of(frame_with(slot), grammar_, utterance, spans), grammar_,
                                   utterance, spans, Now::parse("2026-12-23T10:00"));
      EXPECT_THAT(validator_.check(frame, text), testing::IsEmpty()) << marked;
      return frame.domains[0].intents[0].slots[0];
    } catch (const InputError&) {
      return std::nullopt;
    }
  }

  std::string value_of(const std::string& marked) const {
    return takes(marked).value_or(Slot{"s", "(refused)"}).value;
  }

  /// The validator's codes for the words in [brackets], once `change` has been made to their slot.
  std::vector<std::string> faults(
      const std::string& marked, const std::function<void(Slot&)>& change = [](Slot&) {}) const {
    auto [text, slot] = unmarked(marked);
    slot = takes(marked).value_or(slot);
    change(slot);
    std::vector<std::string> codes;
    for (const Violation& violation : validator_.check(frame_with(slot), text)) {
      codes.push_back(violation.code);
    }
    return codes;
  }

 private:
  static Frame frame_with(const Slot& slot) { return {{{"d", {{"i", {slot}}}}}}; }

  static std::pair<std::string, Slot> unmarked(const std::string& marked) {
    const std::string before = marked.substr(0, marked.find('['));
    const std::string words =
        marked.substr(before.size() + 1, marked.find(']') - before.size() - 1);
    return {
        before + words + marked.substr(marked.find(']') + 1),
        {"s", words, {}, Offsets{count_code_points(before), count_code_points(before + words)}}};
  }

  Ontology ontology_;
  Grammar grammar_;
  Validator validator_;
};

std::optional<double> amount_of(const std::optional<Slot>& slot) {
  return slot && slot->resolved ? std::optional(slot->resolved->value) : std::nullopt;
}

TEST(Types, TakeOnlyWholeValuesWithinTheirRange) {
  const OneSlot degrees("@number(10..32)");
  EXPECT_EQ(degrees.value_of("to [Twenty five] please"), "Twenty five");
  EXPECT_EQ(amount_of(degrees.takes("to [32 degrees]")), 32);
  for (const char* marked : {"to [twenty] five", "to [33]", "to [warm]", "to [20].5", "-[15]"}) {
    EXPECT_FALSE(degrees.takes(marked)) << marked;
    EXPECT_EQ(degrees.faults(marked).size(), 1) << marked;
  }
}

TEST(Types, OfIntegersAndDigitsTakeNothingElse) {
  const OneSlot count("@integer(1..20)");
  EXPECT_EQ(amount_of(count.takes("[a dozen] scones")), 12);
  const OneSlot code("@digits");
  EXPECT_TRUE(code.takes("code [00 42] please"));
  for (const auto& [slot, marked] : {std::pair{&count, "[two and a half] scones"},
                                     {&count, "[two] and a half scones"},
                                     {&count, "[21] scones"},
                                     {&code, "code [00] 42"},
                                     {&code, "code [2.5]"}}) {
    EXPECT_FALSE(slot->takes(marked)) << marked;
    EXPECT_EQ(slot->faults(marked).size(), 1) << marked;
  }
}

TEST(Types, FindAUnitBesideTheSpanOrJoinedToIt) {
  for (const char* marked : {"pour [250ml] of milk", "pour [250]ml of milk", "pour [250] ml"}) {
    EXPECT_EQ(OneSlot("@number").takes(marked).value_or(Slot()).resolved,
              (Resolved{.value = 250, .unit = "milliliter"}))
        << marked;
  }
}

TEST(Types, PutAClockOnTheDayThatAnotherSlotNamesOrElseDoNotResolveIt) {
  const Ontology ontology = Ontology::parse("domain d { intent i { day: @time  at: @time } }");
  const Grammar grammar(Inventory(ontology, {}), ontology);
  const auto clock_beside = [&](const std::string& day) {
    const std::string text = day + " set an alarm for 6 pm";
    const Utterance utterance(text);
    const SpanTable spans = grammar.rules().match(utterance);
    const int end = count_code_points(text);
    const Intent said{"i",
                      {{"day", day, {}, Offsets{0, count_code_points(day)}},
                       {"at", "6 pm", {}, Offsets{end - 4, end}}}};
    const Frame frame = frame_of(walk_of({{{"d", {said}}}}, grammar, utterance, spans), grammar,
                                 utterance, spans, Now::parse("2026-12-23T10:00"));
    EXPECT_THAT(Validator(ontology).check(frame, text), testing::IsEmpty()) << day;
    const Resolved clock = frame.domains[0].intents[0].slots[1].resolved.value_or(Resolved());
    return clock.time.start + clock.recurrence;
  };
  EXPECT_EQ(clock_beside("on Friday"), "2026-12-25T18:00:00");
  EXPECT_EQ(clock_beside("this weekend"), "2026-12-26T18:00:00");
  EXPECT_EQ(clock_beside("Friday at 7 am"), "2026-12-25T18:00:00");
  EXPECT_EQ(clock_beside("Thursday through Friday"), "2026-12-24T18:00:00FREQ=WEEKLY;BYDAY=TH,FR");
  EXPECT_EQ(clock_beside("in ten minutes"), "2026-12-23T18:00:00");
  for (const char* doubtful : {"in March", "after Friday", "Monday January 8"}) {
    EXPECT_EQ(clock_beside(doubtful), "") << doubtful;
  }
}

TEST(Types, LeaveAClockUnresolvedBesideADayThatOnlyASpanTookAndTheCalendarLacks) {
  const Ontology ontology = Ontology::parse("domain d { intent i { at: span | @time repeated } }");
  const Grammar grammar(Inventory(ontology, {}), ontology);
  const std::string text = "Friday 24th May from 12pm";
  const Utterance utterance(text);
  const SpanTable spans = grammar.rules().match(utterance);
  const Intent said{
      "i", {{"at", "Friday 24th", {}, Offsets{0, 11}}, {"at", "12pm", {}, Offsets{21, 25}}}};
  const Frame frame = frame_of(walk_of({{{"d", {said}}}}, grammar, utterance, spans), grammar,
                               utterance, spans, Now::parse("2027-01-04T10:00"));
  EXPECT_EQ(frame.domains[0].intents[0].slots[1].resolved, std::nullopt);
  EXPECT_THAT(Validator(ontology).check(frame, text), testing::IsEmpty());
}

TEST(Types, ResolveASpanWhicheverRuleTookIt) {
  const OneSlot level(R"(count | /\d+/ | @number | span)", R"(values count { "5" = "five" })");
  EXPECT_EQ(level.value_of("to [five]"), "5");
  EXPECT_EQ(amount_of(level.takes("to [five]")), 5);
  EXPECT_EQ(amount_of(level.takes("to [１２]")), 12);
  EXPECT_EQ(level.takes("to twenty [five]"),
            (Slot{"s", "five", {}, Offsets{10, 14}, {}, {}, SlotMatch::span}));
}

TEST(Types, KeepAPatternOfTheirSlotFromCuttingANumber) {
  EXPECT_TRUE(OneSlot(R"(/\d+/)").takes("[20].5"));
  EXPECT_FALSE(OneSlot(R"(/\d+/ | @number)").takes("[20].5"));
}

TEST(Types, AreTriedInTheOrderWritten) {
  EXPECT_EQ(amount_of(OneSlot("@duration | @time").takes("[in 10 minutes]")), 600);
  EXPECT_EQ(amount_of(OneSlot("@time | @duration").takes("[in 10 minutes]")), 0);
}

TEST(Types, HaveAWrongResolvedFoundOut) {
  const auto changed = [](const std::function<void(Resolved&)>& change) {
    return
        [change](Slot& slot) { change(slot.resolved ? *slot.resolved : slot.resolved.emplace()); };
  };
  const auto is_wrong = ElementsAre("wrong_resolved");
  const OneSlot number("@number | span");
  EXPECT_THAT(number.faults("[twenty five]", changed([](Resolved& it) { it.value = 5; })),
              is_wrong);
  EXPECT_THAT(number.faults("[many]", changed([](Resolved&) {})), is_wrong);
  EXPECT_THAT(number.faults("[5]", changed([](Resolved& it) { it.type = ValueType::percent; })),
              is_wrong);
  EXPECT_THAT(number.faults("[5]", [](Slot& slot) { slot.resolved.reset(); }), ElementsAre());

  EXPECT_THAT(number.faults("[2 km]", changed([](Resolved& it) { it.unit = "mile"; })), is_wrong);

  const OneSlot time("@time");
  EXPECT_THAT(time.faults("[by six]", changed([](Resolved& it) { it.relation.reset(); })),
              is_wrong);
  EXPECT_THAT(time.faults("[mondays]", changed([](Resolved& it) { it.recurrence = "FREQ=DAILY"; })),
              is_wrong);
  const auto a_day_late = [](Resolved& it) { it.now = "2026-12-24T10:00"; };
  EXPECT_THAT(time.faults("[tomorrow]", changed(a_day_late)), is_wrong);
  EXPECT_THAT(time.faults("[at 7]", changed([](Resolved& it) { it.others = {it.time}; })),
              is_wrong);
  EXPECT_THAT(time.faults("[tomorrow]", changed([](Resolved& it) { it = {it.type, 0, {}}; })),
              ElementsAre());
}

TEST(Types, AreWrittenAndPrintedWithTheirLanguage) {
  const Ontology ontology = Ontology::parse(
      R"(language de domain d { intent i { a: @number (-1.5 .. 32) required  b: @percent(..100) | @ordinal  c: @integer(1..) | @digits } })");
  EXPECT_EQ(ontology.language, "de");
  EXPECT_THAT(ontology.domains[0].intents[0].slots[0].rule.types,
              ElementsAre(TypeRule{ValueType::number, -1.5, 32}));
  EXPECT_EQ(Ontology::parse(ontology.print()), ontology);
  const Ontology alarm = Ontology::parse("domain d { intent i { a: @time(morning) } }");
  EXPECT_EQ(alarm.domains[0].intents[0].slots[0].rule.types.at(0).leaning, Leaning::morning);
  EXPECT_EQ(Ontology::parse(alarm.print()), alarm);
}

TEST(Types, ThatCannotBeEnforcedAreRefusedWithTheCause) {
  for (const auto& [before, rule, cause] : std::vector<std::array<std::string, 3>>{
           {"language \"fr\"", "@time", "only in English and Chinese"},
           {"language klingonese", "span", "there is no language"},
           {"language de language de", "span", "declared twice"},
           {"", "@numbr", "there is no type @numbr"},
           {"", "number", "did you mean \"@number\""},
           {"", "@number(5..1)", "is empty"},
           {"", "@number(1-5)", "expected a range"},
           {"", "@time(1..5)", "cannot have a range"}}) {
    const std::string text = std::format("{} domain d {{ intent i {{ s: {} }} }}", before, rule);
    EXPECT_THAT([&] { Ontology::parse(text); }, refuses<OntologyError>(cause));
  }
}

TEST(Lists, MatchWhateverTheAccentsPunctuationSpacingAndDigits) {
  for (const auto& [entry, said] :
       std::vector<std::pair<std::string, std::string>>{{"Renée", "Renee"},
                                                        {"Soren", "Søren"},
                                                        {"Алёна", "Алена"},
                                                        {"Anna-Lena", "Anna Lena"},
                                                        {"O'Neill", "ONeill"},
                                                        {"Pike, Tess", "Pike Tess"},
                                                        {"Mum & Dad", "mum and dad"},
                                                        {"Office 2", "office two"},
                                                        {"Formula One", "formula1"},
                                                        {"2nd floor", "second floor"},
                                                        {"OneDrive", "one drive"},
                                                        {"Mom ❤️", "mom"},
                                                        {"南京", "南 京"},
                                                        {"1,000", "a thousand"}}) {
    const OneSlot slot("v", "values v { \"" + entry + "\" }");
    EXPECT_EQ(slot.value_of("call [" + said + "] now"), entry);
  }
  EXPECT_EQ(OneSlot("v", R"(language de values v { "Max & Moritz 3" })")
                .value_of("[Max und Moritz drei]"),
            "Max & Moritz 3");
}

TEST(Lists, NeverPassOverWhatChangesTheMeaning) {
  for (const auto& [entry, marked] :
       std::vector<std::pair<std::string, std::string>>{{"c", "[c#]"},
                                                        {"c++", "[c]"},
                                                        {"5", "[-5]"},
                                                        {"15", "[1.5]"},
                                                        {"12", "[1/2]"},
                                                        {"7", "[007]"},
                                                        {"かき", "[かぎ]"},
                                                        {"five", "twenty [five]"},
                                                        {"5", "2.[5]"},
                                                        {"Jo", "[, Jo]"}}) {
    const OneSlot slot("v", "values v { \"" + entry + "\" }");
    EXPECT_FALSE(slot.takes(marked)) << marked;
  }
  EXPECT_THAT(OneSlot("v", R"(values v { "five" })").faults("twenty [five]"),
              ElementsAre("value_cuts_number"));
}

TEST(Lists, KeepTheGapsBetweenDigits) {
  const OneSlot room("rooms", R"(values rooms { "Room 1-2" })");
  EXPECT_EQ(room.value_of("book [room 1 2]"), "Room 1-2");
  EXPECT_FALSE(room.takes("book [room 12]"));
  EXPECT_FALSE(room.takes("book [room twelve]"));
}

TEST(Lists, KeepWhatAnExactMatchGave) {
  const OneSlot slot(R"(v | /[a-z]+\d+/)", R"(values v { "Rene"  "René"  "AB-12" })");
  EXPECT_EQ(slot.takes("[René]"), (Slot{"s", "René", {}, Offsets{0, 4}, {}, {}, SlotMatch::list}));
  EXPECT_EQ(slot.value_of("[ab12]"), "ab12");
}

TEST(Lists, GiveCandidatesWhereWordsMeanSeveralEntries) {
  const OneSlot slot(
      "v", R"(values v { "Al B" = "alex"  "Mom"  "Al A" = "alex"  "mom"  "Zoë"  "Zoé" })");
  const auto candidates = [&](const char* marked) {
    return slot.takes(marked).value_or(Slot()).candidates;
  };
  EXPECT_EQ(slot.value_of("[Alex]"), "Al B");
  EXPECT_THAT(candidates("[Alex]"), ElementsAre("Al B", "Al A"));
  EXPECT_THAT(candidates("[MOM]"), ElementsAre("Mom", "mom"));
  EXPECT_THAT(candidates("[zoe]"), ElementsAre("Zoë", "Zoé"));
  EXPECT_THAT(slot.faults("[Alex]", [](Slot& it) { it.value = "Al A"; }), ElementsAre());
  EXPECT_THAT(slot.faults("[Alex]", [](Slot& it) { it.candidates = {"Al A", "Mom"}; }),
              ElementsAre("wrong_candidate"));
}

TEST(Evidence, MarksTheLongestMatchesAndNamesTheSlotsButNoEntry) {
  const Ontology ontology = Ontology::parse(
      R"(values v { "Jo"  "Jo Ann"  "Ann" } domain d { intent i { who: v | span  n: @number } })");
  const Grammar grammar(Inventory(ontology, {}), ontology);
  const SpanTable spans = grammar.rules().match(Utterance("Jo Ann 5"));
  std::vector<std::tuple<int, int, MatchKind, bool, int>> found;
  for (const RuleMatch& match : grammar.evidence(spans)) {
    found.emplace_back(match.first, match.last, match.kind, match.longest, match.slots.front());
  }
  using enum MatchKind;
  EXPECT_THAT(found,
              ElementsAre(std::tuple(0, 0, list, false, 1), std::tuple(0, 1, list, true, 1),
                          std::tuple(1, 1, list, false, 1), std::tuple(2, 2, number, true, 2)));

  const Automaton automaton = grammar.automaton(spans);
  const ActionSpace& actions = automaton.grammar.actions;
  const Field& who = *grammar.find_field(IntentId{0}, "who");
  EXPECT_EQ(automaton.clue(who, -1, actions.start(0)), clue_of(list, true, ActionKind::start));
  EXPECT_EQ(automaton.clue(who, 0, actions.end(0)), clue_of(list, false, ActionKind::end));
  EXPECT_EQ(automaton.clue(who, 0, actions.end(1)), clue_of(list, true, ActionKind::end));
  EXPECT_EQ(automaton.clue(who, -1, actions.start(2)), Clue::none);
}

}  // namespace
}  // namespace espalier::test
