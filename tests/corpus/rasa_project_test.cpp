// Rasa's projects, its older formats, and its patterns.

#include "corpus/formats_fixture.h"
#include "ontology/pattern.h"

namespace espalier::test {
namespace {

std::string nlu(const std::vector<std::pair<std::string, std::string>>& examples) {
  std::string text = "nlu:\n";
  for (const auto& [intent, example] : examples) {
    text.append("- intent: ").append(intent).append("\n  examples: |\n    - ").append(example) +=
        '\n';
  }
  return text;
}

TEST_F(Formats, RasasMarkdownAndJsonHoldWhatItsYamlDoes) {
  folder.write("data/towns.txt", "Oslo\r\n\r\n");
  const Corpus markdown = read_corpus({folder.write("data/nlu.md", R"md(<!-- ## intent:old
- gone -->
## intent:fly
- go to [NYC](city) <!-- not [this](city) -->
* 🛫 [Roma]{"entity": "city", "role": "to", "value": "Rome"} on [LH7](flight)
## synonym:New York
+ NYC
## regex:flight
- [A-Z]{2}[0-9]+
## lookup:city
data/towns.txt
)md")});
  const Corpus json = read(R"({"rasa_nlu_data": {"common_examples": [
    {"text": "go to NYC", "intent": "fly", "entities": [{"start": 5, "end": 9, "value": " NYC", "entity": "city"}]},
    {"text": "🛫 Roma on LH7", "intent": "fly", "entities": [{"start": 10, "end": 13, "entity": "flight"},
      {"start": 2, "end": 6, "value": "Rome", "entity": "city", "role": "to"}]}],
    "entity_synonyms": [{"value": "New York", "synonyms": ["NYC"]}],
    "regex_features": [{"name": "flight", "pattern": "[A-Z]{2}[0-9]+"}],
    "lookup_tables": [{"name": "city", "elements": "data/towns.txt"}]}})");
  for (const Corpus& corpus : {markdown, json}) {
    EXPECT_THAT(problems_of(corpus), ElementsAre());
    EXPECT_THAT(frames_of(corpus),
                ElementsAre("{ general [ fly ( city = New York ) ] }",
                            "{ general [ fly ( city.to = Rome ) ( flight = LH7 ) ] }"));
    EXPECT_EQ(Ontology::parse(ontology_of(corpus)), Ontology::parse(R"(
      values city { "Rome" = "Roma"  "New York" = "NYC"  "Oslo" }
      domain general { intent fly {
        city: span | city  city.to: span | city  flight: span | /[A-Z]{2}[0-9]+/ } })"));
  }
  EXPECT_THAT(markdown.records[1].place, testing::EndsWith("nlu.md:5"));
}

TEST_F(Formats, WhatRasasOlderFormatsCannotGiveIsReportedWithItsLine) {
  EXPECT_THAT(
      problems_of(read("## intent:a\n- b\nc\n## intnet:d\n- e\n## lookup:f\n../g.txt\n")),
      ElementsAre(HasSubstr("data:3: left out"), HasSubstr(R"(mean "intent")"),
                  HasSubstr("data:7: there is no file"), HasSubstr("no example has the entity")));
  EXPECT_THAT(
      problems_of(read(R"({"rasa_nlu_data": {"common_examples": [{"text": "a", "intent": "b"},
      {"text": "a", "intent": "b", "entities": [{"start": 0, "end": 9, "entity": "c"}]},
      {"text": "a"}]}})")),
      ElementsAre(HasSubstr(R"(data:2: an entity's "start")"),
                  HasSubstr("data:3: left out: this example has no intent")));
}

TEST_F(Formats, ARasaProjectsConfigSaysWhereTheNamesOfIntentsPart) {
  folder.write("project/data/nlu.yml",
               nlu({{"c++", "a"}, {"disney+_cancel", "b"}, {"hi+bye", "c"}, {"hi__bye", "d"}}));
  const auto counts = [&](const std::string& config) {
    if (!config.empty()) {
      folder.write("project/config.yml", config);
    }
    const Corpus corpus = read_corpus({folder / "project"});
    std::string digits;
    for (const Record& row : corpus.records) {
      digits += std::to_string(row.frame.intent_count());
    }
    return digits + (corpus.problems.empty() ? "" : ", with a warning");
  };
  EXPECT_EQ(counts(""), "1121, with a warning");
  EXPECT_EQ(counts("pipeline: null"), "1111");
  EXPECT_EQ(counts("pipeline:\n- name: WhitespaceTokenizer\n  intent_split_symbol: '+'"), "1111");
  EXPECT_EQ(counts("pipeline:\n- intent_tokenization_flag: True\n  intent_split_symbol: __"),
            "1112");
}

TEST_F(Formats, RasasGroupsAreIntentsOfOneNameThatShareTheOtherSlots) {
  const Corpus corpus = read(nlu(
      {{"order",
        R"([two]{"entity": "n", "group": 1} [bananas]{"entity": "food", "group": "1"} and )"
        R"([one]{"entity": "n", "group": "2"} [apple]{"entity": "food", "group": "2"} [to go](how))"}}));
  EXPECT_THAT(frames_of(corpus),
              ElementsAre("{ general [ order ( n = two ) ( food = bananas ) ( how = to go ) ] "
                          "[ order ( n = one ) ( food = apple ) ( how = to go ) ] }"));
  EXPECT_FALSE(corpus.records[0].flat);
  EXPECT_THAT(ontology_of(corpus), testing::Not(HasSubstr("repeated")));
}

TEST_F(Formats, ABrokenFileRefusesARasaProjectOnlyIfItHasExamples) {
  folder.write("data/nlu.yml", nlu({{"hi", R"(a caf\u00e9 \ud83d\ude00 \\u00e9)"}}));
  folder.write("data/responses.yml", R"(responses: {utter_hi: [{text: "Hé \ud83d\ude00"}]})");
  folder.write("data/stories.yml", "version: \"3.0\"\n- story: s");
  const Corpus corpus = read_corpus({folder.path()});
  EXPECT_EQ(corpus.records.at(0).input, R"(a café 😀 \\u00e9)");
  EXPECT_THAT(problems_of(corpus), ElementsAre(HasSubstr("stories.yml:2: cannot read the YAML")));
  folder.write("data/more.yml", "nlu:\n- intent: [a\n");
  EXPECT_THAT([&] { read_corpus({folder.path()}); }, refuses<Error>("more.yml", "cannot read"));
}

TEST_F(Formats, ARasaProjectNamesEachFileThatItLeavesOutButItsStoriesAndItsReadme) {
  folder.write("data/nlu.md", "## intent:a\n- b\n### polite\n- b please");
  folder.write("data/README.md", "## intent:example\n- not data");
  folder.write("data/stories.md", "## happy\n* a\n  - utter_b");
  folder.write("data/wit.json", R"({"data": []})");
  std::filesystem::create_symlink("gone", folder / "data/old.md");
  const Corpus corpus = read_corpus({folder.path()}, DataFormat::rasa);
  EXPECT_EQ(corpus.records.size(), 2);
  EXPECT_THAT(problems_of(corpus),
              ElementsAre(HasSubstr("old.md: left out"), HasSubstr("wit.json: left out"),
                          HasSubstr("nlu.md:3: this heading has no colon")));
}

TEST_F(Formats, APatternFromRasaTakesWhatPythonsWould) {
  const auto corpus_with = [&](const std::string& pattern) {
    return read(nlu({{"a", "[b](code)"}}) + "- regex: code\n  examples: |\n    - " + pattern +
                " \n# é");
  };
  for (const auto& [pattern, taken, refused] :
       std::vector<std::array<std::string, 3>>{{R"(\b\w{2}-\d{2}\b)", "жк-42", "ж -42"},
                                               {R"(^\d{4}\Z)", "١٢٣٤", "123"},
                                               {R"([\w-]{,2}x)", "é-x", "ééé-x"},
                                               {R"(\bé\b|\bñ\b)", "ñ", "n"},
                                               {R"([^\d\]]\W\u00e9)", "a-é", "a٢é"},
                                               {R"((?a)\w)", "a", "é"},
                                               {R"(\\w{,}y)", R"(\wwy)", "ay"}}) {
    const Corpus corpus = corpus_with(pattern);
    EXPECT_THAT(problems_of(corpus), ElementsAre()) << pattern;
    const Pattern carried(corpus.entities.by_name.at("code").patterns.at(0));
    EXPECT_TRUE(carried.matches(taken)) << pattern;
    EXPECT_FALSE(carried.matches(refused)) << pattern;
  }
  EXPECT_THAT(problems_of(corpus_with(R"(a\b.b)")),
              ElementsAre(HasSubstr("knows only the letters")));
}

}  // namespace
}  // namespace espalier::test
