#include <set>

#include "engine/engine.h"
#include "evaluation/accuracy.h"
#include "grammar/brackets.h"
#include "grammar/validator.h"
#include "plugins/registry.h"
#include "records/row_request.h"
#include "support/errors.h"
#include "support/files.h"
#include "support/small_corpus.h"
#include "tensor/plugin_check.h"
#include "training/config.h"

namespace espalier::test {
namespace {

class Encoders : public testing::TestWithParam<std::string> {
 protected:
  std::string trained(const std::vector<Record>& rows, int epochs,
                      const std::vector<std::string>& settings = {}) {
    TrainingOptions options = tiny_training(folder / "model", epochs, GetParam());
    options.settings.insert(options.settings.end(), settings.begin(), settings.end());
    train(rows, {}, options, nobody_);
    return options.out;
  }

  /// The tuned back end runs the native entry point, and the tensor back end the other.
  static void expect_back_ends_agree(const std::string& model) {
    std::vector<std::string> texts;
    std::ranges::transform(small_corpus(), std::back_inserter(texts), &Record::input);
    const auto tuned = Parser(model, {.precision = Precision::fp32}).parse_batch(texts);
    const auto tensor = Parser(model, {.backend = Backend::tensor}).parse_batch(texts);
    for (std::size_t row = 0; row < texts.size(); ++row) {
      const auto& ours = std::get<Parse>(tuned[row]);
      const auto& theirs = std::get<Parse>(tensor[row]);
      EXPECT_EQ(print_brackets(ours.frame), print_brackets(theirs.frame)) << texts[row];
      EXPECT_NEAR(ours.confidence / theirs.confidence, 1, 1e-3) << texts[row];
    }
  }

  Folder folder;

 private:
  TrainingObserver nobody_;
};

TEST_P(Encoders, KeepTheContract) {
  const std::vector<Finding> findings =
      check_plugin(Registry().find(GetParam()).files.torch, preset_options);
  EXPECT_GE(findings.size(), 8);
  for (const Finding& finding : findings) {
    EXPECT_EQ(finding.fault, "") << finding.clause << " in " << finding.preset;
  }
}

TEST_P(Encoders, LearnASmallCorpusAndTakeEveryKindOfRequest) {
  const std::vector<Record> rows = small_corpus();
  const std::string model = trained(rows, 40);
  const Parser parser(model, {.n_best = 3});
  const Validator validator(parser.ontology());
  std::vector<std::string> texts;
  std::size_t with_alternatives = 0;
  for (const Record& row : rows) {
    const Parse parse = parser.parse(texts.emplace_back(row.input));
    EXPECT_EQ(print_brackets(parse.frame), print_brackets(row.frame));
    with_alternatives += parse.alternatives.empty() ? 0 : 1;
    for (const Reading& other : parse.alternatives) {
      EXPECT_TRUE(validator.check(other.frame, row.input).empty()) << row.input;
    }
  }
  EXPECT_GT(with_alternatives, rows.size() / 2);

  expect_back_ends_agree(model);
  const std::vector<Outcome> together = parser.parse_batch(texts);
  for (std::size_t row = 0; row < texts.size(); ++row) {
    EXPECT_EQ(std::get<Parse>(together[row]), parser.parse(texts[row])) << "alone and in a batch";
  }

  EXPECT_TRUE(Parser(model, {.only = {"music"}}).parse("open the door").frame.empty());
  const Ontology listed = Ontology::parse(R"(
    values things { "Front Door" = "door" }  domain home { intent open { thing: things } })");
  EXPECT_EQ(print_brackets(Parser(model, {.ontology = listed}).parse("open the door").frame),
            "{ home [ open ( thing = Front Door ) ] }");
}

TEST_P(Encoders, NeedNoGrammarWhereItRuledNothingOutInTraining) {
  // BiRGAT learns under the grammar's mask, so it never learns to avoid what that rules out.
  TrainingOptions options = tiny_training(folder / "open", 40, GetParam());
  options.ontology = Ontology::parse(R"(domain all {
      intent open { thing: span repeated  genre: span repeated }
      intent shut { thing: span repeated  genre: span repeated }
      intent play { thing: span repeated  genre: span repeated } })");
  std::vector<Record> rows = small_corpus();
  std::erase_if(rows, [](const Record& row) {
    return row.frame.intent_count() > 1 || row.input.find(" some ") != std::string::npos;
  });
  for (Record& row : rows) {
    std::ranges::for_each(row.frame.domains, [](Domain& domain) { domain.name = "all"; });
  }
  TrainingObserver nobody;
  train(rows, {}, options, nobody);
  for (auto row = rows.begin(); const FirstChoiceOutcome& outcome :
                                Engine::load(options.out).first_choices(requests_of(rows))) {
    EXPECT_EQ(print_brackets(std::get<FirstChoice>(outcome).frame), print_brackets(row++->frame));
  }
}

TEST_P(Encoders, LearnAnOntologyWithoutSlots) {
  const std::vector<Record> rows = {{"hello there", parse_brackets("{ talk [ greet ] }")},
                                    {"good night", parse_brackets("{ talk [ leave ] }")}};
  std::vector<Record> many;
  for (int copy = 0; copy < 16; ++copy) {
    many.insert(many.end(), rows.begin(), rows.end());
  }
  const Parser parser(trained(many, 15));
  for (const Record& row : rows) {
    EXPECT_TRUE(same_meaning(parser.parse(row.input).frame, row.frame)) << row.input;
  }
}

INSTANTIATE_TEST_SUITE_P(Bundled, Encoders, testing::Values("birgat", "relanet", "slclf"));

using PlainSl = Encoders;

TEST_P(PlainSl, CannotImplyAValue) {
  const Parser parser(trained(small_corpus(), 30, {"classifier=false"}));
  EXPECT_EQ(print_brackets(parser.parse("blast some jazz").frame),
            "{ music [ play ( genre = jazz ) ] }");
}

INSTANTIATE_TEST_SUITE_P(Bundled, PlainSl, testing::Values("slclf"));

using Ablations = Encoders;

TEST_P(Ablations, EachMakesAnotherModelThatStillParses) {
  std::set<double> confidences;
  for (const char* setting :
       {"steps=2", "stat_dep=false", "hierarchy=false", "relation=false", "matching=false",
        "gats=false", "dm_hlgt=false", "steps=3", "window=0"}) {
    SCOPED_TRACE(setting);
    const std::string model = trained(small_corpus(), 2, {setting});
    expect_back_ends_agree(model);
    const Parser parser(model);
    EXPECT_TRUE(confidences.insert(parser.parse("play jazz").confidence).second) << setting;
  }
}

TEST_P(Ablations, WithNoneEveryBlockIsTrained) {
  const auto weights = [&](const std::vector<std::string>& settings) {
    return TensorFile::load(trained(small_corpus(), 2, settings)).tensors;
  };
  const StoredTensors drawn = weights({"learning_rate=0", "embedding_rate=0"});
  const StoredTensors learnt = weights({"weight_decay=0"});
  for (const std::string block : {"hlgt.layer0_r9", "dm_hlgt.layer0_r0", "intents.gat0.projection",
                                  "slots.gat0.projection", "encoder.attention.query", "labels"}) {
    const std::string name = "encoder." + block + ".weight";
    EXPECT_TRUE(learnt.at(name).bytes.view() != drawn.at(name).bytes.view()) << name;
  }
}

INSTANTIATE_TEST_SUITE_P(Bundled, Ablations, testing::Values("relanet"));

}  // namespace
}  // namespace espalier::test
