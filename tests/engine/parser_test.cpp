// The public Parser, with the bundled model.

#include "espalier/parser.h"

#include <set>

#include "grammar/brackets.h"
#include "grammar/validator.h"
#include "ontology/narrow.h"
#include "support/errors.h"

namespace espalier::test {
namespace {

Parser bundled(ParserOptions options = {}) {
  // Or else two parses of a time would differ whenever the clock ticked between them.
  options.now = "2026-12-27T09:00";
  return Parser(Parser::bundled_model(), options);
}

TEST(Parser, RepeatsAreNeverMerged) {
  EXPECT_EQ(print_brackets(bundled().parse("open the window and open the trunk").frame),
            "{ car [ control_opening ( act = open ) ( target = window ) ] [ control_opening ( act "
            "= open ) ( target = trunk ) ] }");
}

TEST(Parser, ImpliesValuesReportsMissingOnesAndKnowsItsScope) {
  const Parser parser = bundled();
  EXPECT_EQ(print_brackets(parser.parse("I'm freezing").frame),
            "{ car [ adjust_temperature ( direction = up ) ] }");
  EXPECT_EQ(print_brackets(parser.parse("roll it up").frame),
            "{ car [ control_opening ( act = close ) ( target ? ) ] }");
  EXPECT_TRUE(parser.parse("how do I cook a turkey").frame.empty());
}

TEST(Parser, FullWidthLettersAndCaseGiveThePlainFormsTree) {
  const Parser parser = bundled();
  const Parse plain = parser.parse("set the temperature to 21.5");
  const Parse wide = parser.parse("ＳＥＴ the\u00A0temperature to ２１．５");
  EXPECT_EQ(print_brackets(plain.frame), "{ car [ set_temperature ( degrees = 21.5 ) ] }");
  EXPECT_EQ(print_brackets(wide.frame), print_brackets(plain.frame));
  EXPECT_EQ(wide.confidence, plain.confidence);
}

TEST(Parser, ABadTextFailsAloneInABatch) {
  const Parser parser = bundled();
  const std::vector<Outcome> outcomes =
      parser.parse_batch(std::vector<std::string>{"play jazz", "\xFF", " "});
  EXPECT_EQ(std::get<Parse>(outcomes[0]), parser.parse("play jazz"));
  EXPECT_EQ(std::get<InputError>(outcomes[1]).code(), "invalid_utf8");
  EXPECT_EQ(std::get<Parse>(outcomes[2]), (Parse{{.confidence = 1}}));
  EXPECT_THROW(parser.parse("\xFF"), InputError);
}

TEST(Parser, ANarrowRequestRejectsWhatIsOutsideItAndKeepsTheConfidenceOfWhatIsIn) {
  const Parser music = bundled({.only = {"music"}});
  const Parser unguarded = bundled({.only = {"music"}, .min_confidence = 0});
  int rejections = 0;
  for (const char* text :
       {"set an alarm for 7 am", "stop the timer", "pause the timer", "roll it up"}) {
    const Parse parse = music.parse(text);
    EXPECT_TRUE(parse.frame.empty()) << text;
    EXPECT_EQ(parse.rejected.value_or(Reading{}).frame, unguarded.parse(text).frame) << text;
    rejections += parse.rejected ? 1 : 0;
  }
  EXPECT_GT(rejections, 0) << "the empty frame always won, which shows nothing";
  EXPECT_EQ(music.parse("play some jazz"), bundled().parse("play some jazz"));
}

TEST(Parser, ALeastConfidenceMovesTheFrameAside) {
  const Parse accepted = bundled().parse("play some jazz");
  const Parse rejected = bundled({.min_confidence = 1}).parse("play some jazz");
  EXPECT_TRUE(rejected.frame.empty());
  EXPECT_EQ(rejected.rejected, static_cast<const Reading&>(accepted));
}

TEST(Parser, ASlotTakesANewListWithoutRetraining) {
  const Parser parser = bundled({.ontology = Ontology::parse(R"(
    values contacts { "Robert Paulson" = "bob" }
    domain messaging { intent "send message" { recipient: contacts required  "content exact": span } })")});
  EXPECT_EQ(print_brackets(parser.parse("text Bob that I am late").frame),
            "{ messaging [ send message ( recipient = Robert Paulson ) ( content exact = I am late "
            ") ] }");
}

TEST(Parser, ARequestsOptionsGiveWhatAParserLoadedWithThemDoes) {
  const Parser parser = bundled();
  const std::vector<std::string> texts = {"play something by the band at eight",
                                          "set an alarm for 7 am and play some jazz", "roll it up"};
  const auto parses = [&](const Parser& each) {
    std::vector<Parse> all(texts.size());
    std::ranges::transform(texts, all.begin(), std::bind_front(&Parser::parse, each));
    return all;
  };
  const std::vector<Parse> plain = parses(parser);
  const std::vector<std::pair<RequestOptions, ParserOptions>> pairs = {
      {{.beam = 1, .n_best = 7}, {.beam = 1, .n_best = 7}},
      {{.only = {"music"}}, {.only = {"music"}}},
      {{.only = {"alarm"}, .min_confidence = 0}, {.only = {"alarm"}, .min_confidence = 0}},
      {{.min_confidence = 1}, {.min_confidence = 1}}};
  for (const auto& [request, loading] : pairs) {
    EXPECT_EQ(parses(parser.with(request)), parses(bundled(loading)));
    EXPECT_NE(parses(parser.with(request)), plain);
    EXPECT_EQ(parses(parser.with(request).with({})), parses(bundled(loading)));
  }
  EXPECT_EQ(parses(parser), plain);
}

TEST(Parser, ARequestsBeamIsTheOneThatIsSearched) {
  const Parser wide = bundled({.prune = 0});
  const Parser greedy = bundled({.beam = 1, .prune = 0});
  const std::vector<std::string> words = {"play", "timer", "the", "open", "tomorrow", "text", "to"};
  int differences = 0;
  for (std::size_t at = 0; at < 343; ++at) {
    const std::string text = words[at % 7] + ' ' + words[at / 7 % 7] + ' ' + words[at / 49];
    EXPECT_EQ(wide.with({.beam = 1}).parse(text), greedy.parse(text)) << text;
    differences += wide.parse(text) == greedy.parse(text) ? 0 : 1;
  }
  EXPECT_GT(differences, 0);
}

TEST(Parser, ARequestFillsAListOfTheOntologyOrClosesASlot) {
  const std::vector<ListEntry> contacts = {{"Robert Paulson", {"bob"}}};
  const auto recipient = [](const Parser& parser, const std::string& name) {
    const Parse parse = parser.parse("text " + name + " that I am late");
    EXPECT_TRUE(Validator(parser.ontology()).check(parse.frame, std::nullopt).empty());
    const std::string brackets = print_brackets(parse.frame);
    const auto start = brackets.find("recipient = ");
    return start == std::string::npos
               ? ""
               : brackets.substr(start + 12, brackets.find(" )", start) - start - 12);
  };

  const Parser closed = bundled().with({.lists = {{"recipient", contacts}}});
  EXPECT_EQ(recipient(closed, "Bob"), "Robert Paulson");
  EXPECT_EQ(recipient(closed, "Mary"), "");

  const Parser open = bundled({.ontology = Ontology::parse(R"(
    values contacts { "Mary Shelley" = "mary" }
    domain messaging { intent "send message" { recipient: contacts | span  "content exact": span } })")});
  const Parser filled = open.with({.lists = {{"contacts", contacts}}});
  EXPECT_EQ(recipient(filled, "Bob"), "Robert Paulson");
  EXPECT_EQ(recipient(filled, "Mary"), "Mary");
  EXPECT_EQ(recipient(open, "Mary"), "Mary Shelley");

  const Parser music = bundled({.only = {"music"}});
  EXPECT_EQ(music.with({.lists = {{"recipient", contacts}}}).parse("play jazz"),
            music.parse("play jazz"));
}

TEST(Parser, ItsOntologyHasTheListsAndTheFiltersThatItWasGiven) {
  const RequestOptions request{.only = {"messaging"}, .lists = {{"recipient", {{"Al", {"Bo"}}}}}};
  const Parser parser = bundled().with(request);
  EXPECT_EQ(parser.ontology().lists.back(), request.lists.front());
  EXPECT_EQ(parser.ontology().domains.size(), 1);
  const Parser narrower = bundled().with({.only = {"messaging.send message"}}).with(request);
  EXPECT_EQ(
      std::ranges::count(narrower.ontology().domains.at(0).intents, false, &IntentSpec::group), 1);
}

TEST(Parser, EachRequestOfABatchGivesWhatItDoesAlone) {
  const Parser parser = bundled();
  const std::vector<RequestOptions> options = {
      {},
      {.beam = 1},
      {.n_best = 3},
      {.only = {"music"}},
      {.only = {"alarm", "messaging"}, .min_confidence = 0},
      {.lists = {{"recipient", {{"Robert Paulson", {"bob"}}}}}},
      {.lists = {{"recipient", {{"Bobby", {"bob"}}}}}},
      {.lists = {{"recipient"}}},
      {.now = "2030-05-01T09:00"},
      {.max_intents = 1}};
  std::vector<Request> requests;
  for (const char* text : {"text Bob that I am late", "wake me tomorrow at 7 and play jazz", ""}) {
    for (const RequestOptions& own : options) {
      requests.push_back({text, own});
    }
  }
  requests.push_back({"play jazz", {.only = {"musik"}}});
  const std::vector<Outcome> outcomes = parser.parse_batch(requests);
  EXPECT_EQ(std::get<InputError>(outcomes.back()).code(), "invalid_options");
  requests.pop_back();
  for (auto outcome = outcomes.begin(); const auto& [text, own] : requests) {
    EXPECT_EQ(std::get<Parse>(*outcome++), parser.with(own).parse(text)) << text;
  }
  const auto first_slot = [&](std::size_t place) {
    return std::get<Parse>(outcomes[place]).frame.domains.at(0).intents.at(0).slots.at(0);
  };
  EXPECT_EQ(first_slot(5).value, "Robert Paulson");
  EXPECT_EQ(first_slot(6).value, "Bobby");
  EXPECT_THAT(first_slot(18).resolved.value_or(Resolved()).time.start,
              testing::StartsWith("2030-05-02"));
}

TEST(Parser, AListThatIsKeptForManyTextsGivesWhatItDidAtFirst) {
  const Parser parser = bundled().with({.lists = {{"recipient", {{"Flat 4"}, {"Zoë"}, {"Mary"}}}}});
  const Parse first = parser.parse("text flat four that I am late");
  EXPECT_THAT(print_brackets(first.frame), testing::HasSubstr("recipient = Flat 4"));
  for (int use = 0; use < 20; ++use) {
    EXPECT_EQ(parser.parse("text flat four that I am late"), first);
  }
}

TEST(Parser, AValueIsImpliedOnlyIfTheRequestsListHasIt) {
  const Parser parser = bundled({.min_confidence = 0});
  const ValueRule& rule =
      find_slot(parser.ontology(), "car", "adjust_temperature", "direction")->rule;
  const auto frame_with = [&](const std::string& value) {
    return print_brackets(
        parser.with({.lists = {{rule.lists.at(0), {{value}}}}}).parse("I'm freezing").frame);
  };
  EXPECT_THAT(frame_with("up"), testing::HasSubstr("direction = up"));
  EXPECT_THAT(frame_with("sideways"), testing::Not(testing::HasSubstr("direction = up")));
}

TEST(Parser, ListsGivenOneAfterAnotherAreAsIfGivenTogether) {
  const ValueList people{"recipient", {{"Robert", {"bob"}}, {"jazz"}}};
  const ValueList genres{"music genre", {{"Jazz", {"swing"}}, {"Robert"}, {"jazz"}}};
  const ValueList others{"recipient", {{"Bobby", {"bob"}}}};
  const Parser together = bundled().with({.lists = {genres, people}});
  const Parser in_turn = bundled().with({.lists = {others, genres}}).with({.lists = {people}});
  const std::string text = "play some swing and text Bob that I am late";
  EXPECT_EQ(in_turn.parse(text), together.parse(text));
  EXPECT_THAT(print_brackets(in_turn.parse(text).frame),
              testing::AllOf(testing::HasSubstr("music genre = Jazz"),
                             testing::HasSubstr("recipient = Robert")));
}

TEST(Parser, ARequestCannotWidenItsParserAndIsToldWhatItProbablyMeant) {
  const Parser music = bundled({.only = {"music"}});
  EXPECT_THAT([&] { music.with({.only = {"alarm"}}); }, refuses<OntologyError>("rules out"));
  EXPECT_THAT([&] { music.with({.only = {"musik"}}); },
              refuses<OntologyError>("names no domain", "did you mean \"music\""));
  EXPECT_THAT([&] { music.with({.beam = 65}); }, refuses<Error>("from 1 to 64"));
  const Parser parser = bundled();
  EXPECT_THAT([&] { parser.with({.lists = {{"recipent"}}}); },
              refuses<OntologyError>(R"(did you mean "recipient")"));
  EXPECT_THAT([&] { parser.with({.now = "noon"}); }, refuses<Error>("ISO 8601"));
}

TEST(Parser, NoAddressBookFailsARequest) {
  const Parser parser = bundled({.ontology = Ontology::parse(R"(
      values people { "nobody" }
      domain messaging { intent "send message" { recipient: people required  "content exact": span } })"),
                                 .min_confidence = 0});
  const auto intent_with = [&](const std::vector<ListEntry>& entries) {
    const Parse parse =
        parser.with({.lists = {{"people", entries}}}).parse("text bob that I am late");
    return parse.frame.domains.at(0).intents.at(0);
  };
  EXPECT_THAT(
      intent_with({{""}, {"\u200B"}, {"🙂"}, {"Robert", {"bob", " "}}, {"Roberta", {"Bob"}}})
          .slots[0]
          .candidates,
      testing::ElementsAre("Robert", "Roberta"));
  const Parse alone = parser.with({.lists = {{"people"}}}).parse("send a text");
  EXPECT_THAT(alone.frame.domains.at(0).intents.at(0).missing, testing::ElementsAre("recipient"));
}

TEST(Parser, ABundledModelOpensByName) {
  EXPECT_EQ(Parser("car-zh").ontology(), Parser(Parser::bundled_model("car-zh")).ontology());
  EXPECT_THAT([] { Parser("./car-zh"); }, refuses<Error>("cannot read ./car-zh"));
}

TEST(Parser, NBestWidensTheBeamAndGivesDistinctFramesBestFirst) {
  const Parse parse =
      bundled({.beam = 1, .n_best = 8}).parse("play something by the band at eight");
  ASSERT_GE(parse.alternatives.size(), 5);
  std::set<std::string> seen = {print_brackets(parse.frame)};
  double above = parse.confidence;
  for (const Reading& reading : parse.alternatives) {
    EXPECT_TRUE(seen.insert(print_brackets(reading.frame)).second);
    if (!reading.frame.empty()) {  // The STOP penalty may rank that one lower.
      EXPECT_LE(reading.confidence, std::exchange(above, reading.confidence));
    }
  }
  EXPECT_THAT([] { bundled({.n_best = 0}); }, refuses<Error>("n-best must be from 1"));
}

TEST(Parser, EachPrecisionRoundsInItsOwnWay) {
  std::set<double> confidences;
  for (const Precision precision : {Precision::fp32, Precision::bf16, Precision::int8}) {
    confidences.insert(bundled({.precision = precision}).parse("the band at eight").confidence);
  }
  EXPECT_EQ(confidences.size(), 3);
  EXPECT_NEAR(*confidences.begin(), *confidences.rbegin(), 0.05);
}

TEST(Parser, PruningCanCostTheBestFrameButAlwaysLeavesAsManyAsAreWanted) {
  const Parser whole = bundled({.prune = 0});
  const Parser pruned = bundled({.prune = 1});
  const Parser listing = bundled({.n_best = 2, .prune = 1});
  const std::vector<std::string> words = {"play", "timer", "the", "open", "tomorrow", "text", "to"};
  int rescued = 0;
  for (std::size_t at = 0; at < 343; ++at) {
    const std::string text = words[at % 7] + ' ' + words[at / 7 % 7] + ' ' + words[at / 49];
    EXPECT_EQ(listing.parse(text).alternatives.size(), 1) << text;
    rescued += whole.parse(text).confidence > pruned.parse(text).confidence ? 1 : 0;
  }
  EXPECT_GT(rescued, 0);
}

TEST(Parser, FiftyCommandsUnderASmallStepLimitGiveAValidTruncatedFrame) {
  std::string text = "open the window";
  for (int command = 1; command < 50; ++command) {
    text += command % 2 == 0 ? " and open the trunk" : " and turn on the fan";
  }
  const Parser parser = bundled({.max_steps = 15});
  const Parse parse = parser.parse(text);
  EXPECT_TRUE(parse.truncated);
  EXPECT_GE(parse.frame.intent_count(), 2);
  EXPECT_TRUE(Validator(parser.ontology()).check(parse.frame, text).empty());
}

}  // namespace
}  // namespace espalier::test
