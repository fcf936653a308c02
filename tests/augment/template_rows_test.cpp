#include <format>

#include "augment/template_rows.h"
#include "grammar/brackets.h"
#include "support/errors.h"
#include "training/rows.h"

namespace espalier::test {
namespace {

/// Each different text among 300 rows from each template, and its frame.
std::map<std::string, std::string> drawn_from(const std::string& source,
                                              const std::vector<Record>& labelled = {}) {
  const Ontology ontology = Ontology::parse(source);
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed)
  std::vector<Problem> problems;
  const TemplateSampler sampler(ontology, Phrases(ontology.language), labelled);
  std::map<std::string, std::string> frames;
  for (const Record& row : locate_all(sampler.sample(300, random), ontology, problems)) {
    frames[row.input] = print_brackets(row.frame);
  }
  EXPECT_TRUE(problems.empty()) << problems[0].message;
  return frames;
}

TEST(TemplateRows, ImplyAnEntryThatIsSaidWithinANumber) {
  EXPECT_EQ(drawn_from(R"onto(
              values part { "30" = "half" }
              domain d { intent i {
                minutes: part | @number | span
                says "wait {minutes} an hour" "wait two and a {(half):minutes} hours" } })onto")
                .at("wait two and a half hours"),
            "{ d [ i ( minutes = 30 ) ] }");
}

TEST(TemplateRows, AreDrawnAgainWhereOneFillsASlotTwice) {
  EXPECT_THAT(drawn_from(R"onto(
                values size { "big" }
                domain d { intent i { size: size  says "[{size}] tea [in {size}]" } })onto"),
              testing::ElementsAre(testing::Key("big tea"), testing::Key("tea"),
                                   testing::Key("tea in big")));
}

TEST(TemplateRows, GiveASlotAChildFromThatOnesOwnTemplates) {
  const std::string bar = R"onto(
    values topping { "ham" }
    domain d {
      group half { what: topping  says "half {what}" }
      group bare { what: topping }
      intent add { with: topping | half  no: topping  odd: bare  says )onto";
  const auto drawn = [&](const std::string& sentence) {
    return drawn_from(std::format("{} \"{}\" }} }}", bar, sentence));
  };
  const auto whole = testing::Pair("add ham", "{ d [ add ( with = ham ) ] }");
  const auto half =
      testing::Pair("add half ham", "{ d [ add ( with = half ham [ half ( what = ham ) ] ) ] }");
  EXPECT_THAT(drawn("add {with}"), testing::ElementsAre(half, whole));
  EXPECT_THAT(drawn("add {half:with}"), testing::ElementsAre(half));
  EXPECT_THAT(drawn("add {topping:with}"), testing::ElementsAre(whole));
  EXPECT_THAT([&] { drawn("no {half:no}"); }, refuses<OntologyError>("cannot hold \"half\""));
  for (const char* sentence : {"{odd}", "{bare:odd}"}) {
    EXPECT_THAT([&] { drawn(sentence); }, refuses<Error>("bare", "has no template"));
  }
}

TEST(TemplateRows, BorrowAChildWithoutTemplatesFromLabelledRows) {
  const Intent kin{"kin", {{"who", "son", {}, Offsets{8, 11}}}};
  const Slot holder{.name = "to", .value = "my son", .offsets = Offsets{5, 11}, .child = kin};
  EXPECT_THAT(
      drawn_from(R"(domain d { group kin { who: span } intent ring { to: kin  says "go {to}" } })",
                 {{"ring my son", {{{"d", {{"ring", {holder}}}}}}}}),
      testing::ElementsAre(
          testing::Pair("go my son", "{ d [ ring ( to = my son [ kin ( who = son ) ] ) ] }")));
}

TEST(TemplateRows, ComeToAnEndWhereAListHoldsSuchLists) {
  const auto frames = drawn_from(R"onto(
    values v { "a" "b" "c" "d" "e" }
    domain d { intent box { has: v | box repeated  says "box of {has+} end" } })onto");
  EXPECT_THAT(frames, testing::Contains(testing::Key(testing::HasSubstr("box of box of box"))));
}

TEST(TemplateRows, GiveOneToFiveDifferentValuesForASlotWithAPlus) {
  const auto frames = drawn_from(R"onto(
    values topping { "ham" "egg" "corn" "olives" "onion" "tuna" }
    domain d { intent i { with: topping repeated  says "add {with+} now" } }
    out_of_scope "I like {topping+}")onto");
  std::set<std::ptrdiff_t> counts;
  for (const auto& [text, frame] : frames) {
    counts.insert(std::ranges::count(frame, '='));
    EXPECT_THAT(text, testing::MatchesRegex("(add|I like) [a-z]+(,? [a-z]+)*"));
    EXPECT_EQ(text.find("ham"), text.rfind("ham")) << text;
  }
  EXPECT_THAT(counts, testing::ElementsAre(0, 1, 2, 3, 4, 5));
  EXPECT_EQ(drawn_from(R"onto(
              values topping { "ham" }
              domain d { intent i { no: topping | span repeated  says "no {(a|b):no+}" } })onto")
                .at("no b and a"),
            "{ d [ i ( no = b ) ( no = a ) ] }");
}

TEST(TemplateRows, TakeAPlusAsAPartOfASlotsNameAndElseNeedItToBeRepeated) {
  EXPECT_THAT(drawn_from(R"onto(domain d { intent i { "c+": span  says "{(a|b):c+}" } })onto"),
              testing::ElementsAre(testing::Key("a"), testing::Key("b")));
  EXPECT_THAT([] { Ontology::parse(R"(domain d { intent i { c: span  says "{c+}" } })"); },
              testing::ThrowsMessage<OntologyError>(testing::HasSubstr("must be repeated")));
}

TEST(TemplateRows, AreEveryExpansionWithItsSlots) {
  const std::string on = "{ d [ i ( power = on ) ] }";
  const std::string lamp = "{ d [ i ( power = on ) ( thing = lamp ) ] }";
  EXPECT_EQ(drawn_from(R"onto(
              values power { "on" = "up" }
              rule thing = "lamp"
              domain d { intent i {
                power: power  thing: span
                says "[please ,] go {power}" "(now;light[s]) {power=on}" "{(on):power} {<thing>:thing}" } }
              out_of_scope "{2..6,2} (a|b\\|c)")onto"),
            (std::map<std::string, std::string>{{"go on", on},
                                                {"go up", on},
                                                {"please, go on", on},
                                                {"please, go up", on},
                                                {"now light", on},
                                                {"now lights", on},
                                                {"light now", on},
                                                {"lights now", on},
                                                {"on lamp", lamp},
                                                {"2 a", "{ }"},
                                                {"4 a", "{ }"},
                                                {"6 a", "{ }"},
                                                {"2 b|c", "{ }"},
                                                {"4 b|c", "{ }"},
                                                {"6 b|c", "{ }"}}));
}

TEST(TemplateRows, ComeEvenlyHoweverManyExpansionsATemplateHas) {
  const Ontology ontology =
      Ontology::parse(R"(domain d { intent few { says "a" } intent many { says "{1..9999} b" } })");
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed)
  const std::vector<Record> rows = TemplateSampler(ontology, Phrases(), {}).sample(7, random);
  EXPECT_EQ(rows.size(), 14);
  EXPECT_EQ(std::ranges::count(rows, "a", &Record::input), 7);
}

TEST(TemplateRows, DrawValuesThatEachTypeTakes) {
  for (const std::string language : {"en", "zh", "de"}) {
    for (const std::string type :
         {"number(10..32)", "ordinal(1..20)", "percent", "duration", "time"}) {
      if (language != "de" || (type != "duration" && type != "time")) {
        const std::string source = std::format(
            R"(language {} domain d {{ intent i {{ v: @{} says "x {{v}}" }} }})", language, type);
        EXPECT_GT(drawn_from(source).size(), 10) << source;
      }
    }
  }
}

TEST(TemplateRows, TakeAnOpenSlotsWordsFromLabelledRowsOrMakeThemUp) {
  const std::string source = R"(domain d { intent call { name: span says "call {name}" } })";
  EXPECT_THAT(drawn_from(source, {{"ring Ada", parse_brackets("{ d [ call ( name = Ada ) ] }")}}),
              testing::ElementsAre(testing::Pair("call Ada", "{ d [ call ( name = Ada ) ] }")));
  EXPECT_GT(drawn_from(source).size(), 250);
}

TEST(TemplateRows, ThatCannotBeDrawnAreRefusedWithTheTemplate) {
  EXPECT_THAT([] { drawn_from(R"(domain d { intent i { code: /\d+/ says "dial {code}" } })"); },
              refuses<Error>("template \"dial {code}\"", "no list, type or labelled row"));
  std::string doubling = R"(rule r0 = "" domain d { intent i { says "<r40>" } })";
  for (int level = 1; level <= 40; ++level) {
    doubling += std::format(R"( rule r{0} = "<r{1}><r{1}>")", level, level - 1);
  }
  EXPECT_THAT([&] { drawn_from(doubling); }, refuses<Error>("more than 4096 parts"));
}

}  // namespace
}  // namespace espalier::test
