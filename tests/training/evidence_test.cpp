// What a model makes of lists and types once it has been trained with them.

#include <gmock/gmock.h>

#include "augment/transcript.h"
#include "espalier/parser.h"
#include "grammar/brackets.h"
#include "io/unicode.h"
#include "support/files.h"
#include "support/small_corpus.h"

namespace espalier::test {
namespace {

/// A row of the intent `name`, whose one slot has the words that stand for {} in `wording`.
Record row_with(const std::string& wording, const std::string& name, const std::string& slot,
                const std::string& words) {
  const std::string before = wording.substr(0, wording.find("{}"));
  const Offsets offsets{count_code_points(before), count_code_points(before + words)};
  return {before + words + wording.substr(before.size() + 2),
          {{{"d", {{name, {{slot, words, {}, offsets}}}}}}}};
}

class RulesAsEvidence : public testing::TestWithParam<std::string> {
 protected:
  Parser trained(const std::vector<Record>& rows, const std::string& ontology) const {
    TrainingOptions options = tiny_training(folder / "model", 200, GetParam());
    options.ontology = Ontology::parse(ontology);
    TrainingObserver silent;
    train(rows, {}, options, silent);
    return Parser(options.out, {.min_confidence = 0});
  }

  Folder folder;
};

TEST_P(RulesAsEvidence, ShowWhereAnEntryEndsInAListFirstSeenInARequest) {
  std::vector<Record> rows;
  for (const char* name : {"ann", "bob", "eve", "max", "sue", "tim", "joy", "ray"}) {
    for (const char* wording : {"call {}", "call {} at home", "please ring {} for me now",
                                "get {} on the phone", "phone {} about the party"}) {
      rows.push_back(row_with(wording, "call", "who", name));
    }
  }
  const Parser parser = trained(rows, R"(values people { "ann" "bob" }
                                         domain d { intent call { who: people | span } })");
  // The same words, and only the list differs.
  const auto whom = [&](const std::string& entry) {
    return print_brackets(
        parser.with({.lists = {{"people", {{entry}}}}}).parse("call zed at home").frame);
  };
  EXPECT_EQ(whom("Zed at Home"), "{ d [ call ( who = Zed at Home ) ] }");
  EXPECT_EQ(whom("Zed"), "{ d [ call ( who = Zed ) ] }");
  EXPECT_EQ(whom("Yan"), "{ d [ call ( who = zed ) ] }");
}

TEST_P(RulesAsEvidence, LetAModelTrainedOnDigitsReadNumbersInWords) {
  std::vector<Record> rows;
  for (int number = 1; number <= 9; ++number) {
    for (const char* wording :
         {"volume {}", "set it to {} please", "make it {} for a while", "{} is loud enough"}) {
      rows.push_back(row_with(wording, "set", "level", std::to_string(number)));
    }
  }
  const Parser parser = trained(rows, "domain d { intent set { level: @number | span } }");
  EXPECT_EQ(print_brackets(parser.parse("set it to seventy three please").frame),
            "{ d [ set ( level = seventy three ) ] }");
}

INSTANTIATE_TEST_SUITE_P(Encoders, RulesAsEvidence, testing::Values("birgat", "relanet", "slclf"),
                         [](const auto& each) { return each.param; });

TEST(SpeechStyle, WritesNumbersAsWordsAndKeepsSlotsOnTheirs) {
  const SpeechStyle speech(Ontology::parse("domain d { intent wake { at: @time } }"), "en");
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed)
  Record row = row_with("Wake 2 of us {}, please!", "wake", "at", "on the 3rd at 7:05am");
  speech.transcribe(row, random);
  EXPECT_EQ(fold(row.input), "wake two of us on the third at seven oh five am please");
  EXPECT_EQ(fold(row.frame.domains[0].intents[0].slots[0].value),
            "on the third at seven oh five am");
}

}  // namespace
}  // namespace espalier::test
