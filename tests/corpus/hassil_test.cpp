#include <gmock/gmock.h>
#include <set>

#include "corpus/reader.h"
#include "grammar/brackets.h"
#include "ontology/narrow.h"
#include "support/errors.h"
#include "support/files.h"
#include "support/program.h"

namespace espalier::test {
namespace {

class Hassil : public testing::Test {
 protected:
  /// Each row that `convert` can give, as its text and its frame.
  static std::set<std::string> rows_of(const std::string& path) {
    const Finished run = espalier({"convert", path, "--template-rows", "100"});
    EXPECT_EQ(run.status, 0) << run.err;
    std::set<std::string> rows;
    for (const Json& json : run.records()) {
      const Record row = read_record(json);
      rows.insert(row.input + ' ' + print_brackets(row.frame));
    }
    return rows;
  }

  Corpus read(const std::string& text) const {
    return read_corpus({folder.write("sentences.yaml", text)}, std::nullopt, std::nullopt);
  }

  Folder folder;
};

TEST_F(Hassil, GivesTheSameRowsFromAFolderOfYamlAndFromJson) {
  const std::set<std::string> expected = {
      "fan on { general [ Set ( state = on ) ( kind = fan ) ] }",
      "fan up { general [ Set ( state = on ) ( kind = fan ) ] }",
      "the fan on { general [ Set ( state = on ) ( kind = fan ) ] }",
      "the fan up { general [ Set ( state = on ) ( kind = fan ) ] }",
      "level 10 { general [ Set ( level = 10 ) ] }",
      "level 20 { general [ Set ( level = 20 ) ] }"};
  folder.write("_common.yaml", R"(language: en
lists:
  states:
    values:
      - in: (on|up)
        out: on
  level:
    range: {from: 10, to: 20, step: 10}
expansion_rules:
  the: "[the]"
)");
  folder.write("set.yaml", R"(language: en
intents:
  Set:
    data:
      - sentences: ["<the> fan {states:state}"]
        slots: {kind: fan}
      - sentences:
          - level {level}
)");
  EXPECT_EQ(rows_of(folder.path()), expected);
  EXPECT_EQ(rows_of(folder.write("en.json", R"json({"language": "en", "intents": {"Set": {"data": [
      {"sentences": ["<the> fan {states:state}"], "slots": {"kind": "fan"}},
      {"sentences": ["level {10..20,10:level}"]}]}},
    "lists": {"states": {"values": [{"in": "(on|up)", "out": "on"}]}},
    "expansion_rules": {"the": "[the]"}})json")),
            expected);
}

TEST_F(Hassil, LetsABlockReplaceTheRulesAndListsThatSharedRulesUse) {
  EXPECT_THAT(rows_of(folder.write("data.yml", R"(intents:
  Go:
    data:
      - sentences: [<go>]
        expansion_rules: {verb: run}
        lists: {way: {values: [out]}}
      - sentences: [<go>]
lists: {way: {values: [in]}}
expansion_rules: {go: "<verb> {way}", verb: walk}
)")),
              testing::ElementsAre("run out { general [ Go ( way = out ) ] }",
                                   "walk in { general [ Go ( way = in ) ] }"));
}

TEST_F(Hassil, KeepsTheMeaningsOfAWordThatTwoListsHaveAndTheSignOfARange) {
  EXPECT_THAT(
      rows_of(folder.write("data.yaml", R"(intents:
  Ask:
    data:
      - sentences: ["door {door:state}", "sensor {sensor:state}", "less by {step}"]
lists:
  door: {values: [open]}
  sensor: {values: [{in: open, out: "on"}]}
  step: {range: {from: 5, to: 5, multiplier: -1}}
)")),
      testing::ElementsAre("door open { general [ Ask ( state = open ) ] }",
                           "less by 5 { general [ Ask ( step = 5 ) ( step.multiplier = -1 ) ] }",
                           "sensor open { general [ Ask ( state = on ) ] }"));
}

TEST_F(Hassil, ImpliesAFixedSlotOnlyWhereItIsNotSaidAndFollowsMergeKeys) {
  EXPECT_THAT(rows_of(folder.write("data.yaml", R"(usual: &usual {slots: {way: home}}
intents:
  Go:
    data:
      - <<: *usual
        sentences: ["go [{way}]"]
lists: {way: {values: [out]}}
)")),
              testing::ElementsAre("go out { general [ Go ( way = out ) ] }",
                                   "go { general [ Go ( way = home ) ] }"));
}

TEST_F(Hassil, SharesAFolderWithRasasFilesButNotWithAnotherLanguage) {
  folder.write("a.yml", "language: en\nintents: {Go: {data: [{sentences: [go]}]}}\n");
  folder.write("b.yml", "nlu:\n- intent: Stay\n  examples: |\n    - stay\n");
  folder.write("c.yml", "responses:\n  utter_hi:\n  - custom:\n      sentences: [hi]\n");
  EXPECT_THAT(rows_of(folder.path()),
              testing::ElementsAre("go { general [ Go ] }", "stay { general [ Stay ] }"));
  folder.write("d.yml", "language: de\nintents: {Go: {data: [{sentences: [geh]}]}}\n");
  EXPECT_THAT([&] { read_corpus({folder.path()}, std::nullopt, std::nullopt); },
              refuses<Error>("d.yml", "a model has one"));
}

TEST_F(Hassil, LeavesAnUndeclaredListForRequestsToFill) {
  const Corpus corpus = read(R"(language: de
intents: {An: {data: [{sentences: ["{name} an", "sag {text}"]}]}}
lists: {text: {wildcard: true}}
)");
  const Ontology& ontology = corpus.entities.templates;
  EXPECT_EQ(ontology.language, "de");
  EXPECT_EQ(ontology.lists, std::vector<ValueList>{{"name"}});
  EXPECT_EQ(first_slot_named(ontology, "name")->rule, (ValueRule{true, {"name"}}));
  EXPECT_EQ(first_slot_named(ontology, "text")->rule, ValueRule{true});
  EXPECT_THAT(corpus.problems.at(0).message, testing::EndsWith("should fill them: name"));
}

TEST_F(Hassil, LeavesOutAFaultySentenceAndSaysWhereItIs) {
  const Corpus corpus = read(R"(intents:
  On:
    data:
      - sentences: ["lamp on", "(lamp on", "<nothing>", "<loop>"]
expansion_rules: {loop: "a <loop>"}
)");
  EXPECT_THAT(corpus.entities.templates.domains.at(0).intents.at(0).templates,
              testing::ElementsAre("lamp on"));
  ASSERT_EQ(corpus.problems.size(), 3);
  EXPECT_THAT(corpus.problems[0].place, testing::EndsWith("On, block 1, sentence 2"));
  EXPECT_EQ(corpus.problems[0].message, "expected )");
  EXPECT_THAT(corpus.problems[1].message, testing::HasSubstr("no expansion rule \"nothing\""));
  EXPECT_THAT(corpus.problems[2].message, testing::HasSubstr("uses itself"));
  EXPECT_THAT([&] { read("data:\n  - sentences: [lamp on]\n"); },
              refuses<Error>("under no intent"));
  EXPECT_THAT([&] { read("intents: {On: {data: [{slot: {}, sentences: ['(lamp on']}]}}\n"); },
              refuses<Error>("expected )"));
}

}  // namespace
}  // namespace espalier::test
