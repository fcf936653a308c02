// MASSIVE, MIVS, Rasa and Snips, and what all formats share.

#include <format>

#include "corpus/formats_fixture.h"
#include "io/strings.h"
#include "records/record_json.h"

namespace espalier::test {
namespace {

std::string massive(const char* partition, const char* text, const char* marked) {
  return Json{{"partition", partition},
              {"scenario", "alarm"},
              {"intent", "set"},
              {"utt", text},
              {"annot_utt", marked}}
             .dump() +
         '\n';
}

const std::string rasa = R"(version: "3.1"
nlu:
- intent: fly
  examples: |
    - go to [NYC](city)
    - from [Roma]{"entity": "city", "role": "origin", "value": "Rome"} on [LH7](flight)

    - to [Ōsaka](city:Osaka)
- intent: pay
  examples:
  - text: |
      pay [ten][{"entity": "sum"}, {"entity": "tip"}] now
    metadata: {mood: calm}
- synonym: New York City
  examples: |
    - NYC
    - big apple
- lookup: city
  examples: |
    - Oslo
    - roma
- regex: flight
  examples: |
    - [A-Z]{2}\d+
)";

const std::string snips = R"({"language": "en",
 "entities": {
  "room": {"automatically_extensible": false, "use_synonyms": true,
           "data": [{"value": "hall", "synonyms": ["lobby"]}]},
  "hue": {"automatically_extensible": true, "use_synonyms": false,
          "data": [{"value": "red", "synonyms": ["ruby"]}]},
  "snips/number": {}},
 "intents": {"light": {"utterances": [
  {"data": [{"text": "make the"}, {"text": " Lobby ", "entity": "room", "slot_name": "where"},
            {"text": "ruby", "entity": "hue", "slot_name": "colour"}]},
  {"data": [{"text": "attic", "entity": "room", "slot_name": "where"}, {"text": " to "},
            {"text": "7", "entity": "snips/number", "slot_name": "level"}]}]}}}
)";

TEST_F(Formats, MassivesSlotsAreFoundInTheUtteranceHoweverItIsSpaced) {
  const Corpus corpus = read(massive("train", "明早7:30叫我", "[date : 明早] [time : 7:30] 叫我") +
                             massive("train", "wake me", "wake [who : you]"));
  EXPECT_THAT(frames_of(corpus), ElementsAre("{ alarm [ set ( date = 明早 ) ( time = 7:30 ) ] }"));
  EXPECT_EQ(slots_of(corpus.records[0])[1].offsets, (Offsets{2, 6}));
  EXPECT_THAT(problems_of(corpus),
              ElementsAre(R"(data:2: the annotation's "you" is not in the utterance)"));
}

TEST_F(Formats, OnlyTheWantedSplitIsKeptOfSeveralEvenAfterConverting) {
  const std::string rows =
      massive("test", "a", "a") + massive("train", "b", "b") + massive("train", "c", "c");
  std::string converted;
  for (const Record& record : read(rows).records) {
    converted += write_record(record).dump() + '\n';
  }
  for (const std::string& bytes : {rows, converted}) {
    const Corpus corpus = read(bytes, Split::train);
    ASSERT_EQ(corpus.records.size(), 2);
    EXPECT_EQ(corpus.records[0].input + corpus.records[1].input, "bc");
    EXPECT_THAT(problems_of(corpus), ElementsAre("data: using its 2 train rows, of 3"));
    EXPECT_THAT([&] { read(bytes, Split::dev); }, refuses<Error>("none is dev"));
  }
  const std::string only_test = folder.write("a", massive("test", "a", "a"));
  EXPECT_THAT(problems_of(read_corpus({only_test}, std::nullopt, Split::dev)),
              ElementsAre(HasSubstr("marked as test, not dev")));
  EXPECT_EQ(read_corpus({only_test, folder.write("b", massive("train", "b", "b"))}, std::nullopt,
                        Split::train)
                .records.size(),
            1);
}

TEST_F(Formats, AMivsFolderHasSplitsAndItsPositionsCountOnlyWhereTheyAgree) {
  folder.write("ontology.json", R"({"车": []})");
  folder.write("test/null_data/null.json", R"({"input": "嗯", "semantics": []})");
  folder.write(
      "valid/one_domain_data/车.json",
      R"({"input": "开窗再开窗", "semantics": [{"domain": "车", "intents": [{"intent": "控制", "slots": [)"
      R"({"name": "a", "value": "窗", "pos": [4, 4]}, {"name": "b", "value": "开", "pos": [4, 4]},)"
      R"({"name": "c", "value": "全部"}]}]}]})");
  const Corpus corpus = read_corpus({folder.path()}, std::nullopt, Split::dev);
  ASSERT_EQ(corpus.records.size(), 1);
  EXPECT_THAT(slots_of(corpus.records[0]),
              ElementsAre(Slot{"a", "窗", {}, Offsets{4, 5}}, Slot{"b", "开", {}, Offsets{3, 4}},
                          Slot{"c", "全部"}));
  EXPECT_THAT(problems_of(corpus)[0], HasSubstr(R"(车.json:1: the "pos" of "开" is not used)"));
}

TEST_F(Formats, RasasLabelsSynonymsLookupsAndPatternsAllCount) {
  const Corpus corpus = read(rasa);
  EXPECT_THAT(problems_of(corpus), ElementsAre());
  EXPECT_THAT(frames_of(corpus),
              ElementsAre("{ general [ fly ( city = New York City ) ] }",
                          "{ general [ fly ( city.origin = Rome ) ( flight = LH7 ) ] }",
                          "{ general [ fly ( city = Osaka ) ] }",
                          "{ general [ pay ( sum = ten ) ( tip = ten ) ] }"));
  EXPECT_THAT(slots_of(corpus.records[0]),
              ElementsAre(Slot{"city", "New York City", "NYC", Offsets{6, 9}}));
  EXPECT_EQ(corpus.records[1].input, "from Roma on LH7");
  EXPECT_THAT(corpus.records[2].place, testing::EndsWith("data:8"));
  EXPECT_EQ(Ontology::parse(ontology_of(corpus)), Ontology::parse(R"(
    values city { "Rome" = "Roma"  "Osaka" = "Ōsaka"  "New York City" = "NYC", "big apple"  "Oslo" }
    domain general {
      intent fly { city: span | city  city.origin: span | city  flight: span | /[A-Z]{2}\p{Nd}+/ }
      intent pay { sum: span  tip: span } })"));
}

TEST_F(Formats, RasasJoinedIntentsArePutInSpokenOrderWithTheirSlots) {
  const Corpus corpus = read(
      rasa + "- intent: fly+pay\n  examples: |\n    - pay [six](sum) and go to [Oslo](city)\n");
  EXPECT_EQ(frames_of(corpus).back(), "{ general [ pay ( sum = six ) ] [ fly ( city = Oslo ) ] }");
  EXPECT_TRUE(corpus.records.back().flat);
}

TEST_F(Formats, TheValueThatARasaExampleGivesIsItsEntitysOwn) {
  EXPECT_THAT(frames_of(read("nlu:\n- intent: a\n  examples: |\n    - [one](number:1) "
                             "[one]{“entity”: “rank”, “value”: “first”}\n"
                             "    - [one](rank) [one](other)")),
              ElementsAre("{ general [ a ( number = 1 ) ( rank = first ) ] }",
                          "{ general [ a ( rank = first ) ( other = one ) ] }"));
}

TEST_F(Formats, ARasaProjectSharesItsSynonymsAndLeavesItsTestsOut) {
  folder.write("domain.yml", "intents: [fly]");
  folder.write("results/report.json", "{}");
  folder.write("tests/nlu.yml", "nlu:\n- intent: secret\n  examples: |\n    - hush");
  folder.write("data/stories.md", "## happy path\n* greet\n  - utter_greet");
  const std::string stories = folder.write("data/stories.yml", "stories: []");
  const std::string rows =
      folder.write("data/a.yml", "nlu:\n- intent: fly\n  examples: |\n    - [NYC](city)");
  const std::string more =
      folder.write("data/more/b.yaml", "nlu:\n- synonym: York\n  examples: |\n    - nyc");
  for (const Corpus& corpus : {read_corpus({folder.path()}), read_corpus({stories, rows, more})}) {
    EXPECT_THAT(frames_of(corpus), ElementsAre("{ general [ fly ( city = York ) ] }"));
  }
  EXPECT_THAT(problems_of(read_corpus({folder.path()})), ElementsAre());
}

TEST_F(Formats, WhatRasaHasThatCannotBeUsedIsReportedWithItsLine) {
  for (const auto& [item, problem] : std::vector<std::pair<std::string, std::string>>{
           {"- intent: a\n  examples: |\n    - fine\n    no dash",
            "data:28: an example must start with a dash"},
           {"- intent: a\n  examples: |\n    - [b]{entity: c}\n    - fine",
            "data:27: in the label {entity: c}"},
           {"- intent: a\n  examples: |\n    - [b] (c)", "data:27: what looks like a broken"},
           {"- intent: a\n  examples: >\n    - b\n    - c", "data:25: after >"},
           {"- intent: a\n  examples: |\n    - [b]{\"entity\": \"c\", \"rol\": 1}",
            "data:27: the rol of"},
           {"- intent: a\n  examples: |\n    - [b](\"c\")", "data:27: the quotes around"},
           {"- intent: a\n  intent: b\n  examples: '- c'", "data:25: an item of"},
           {"- intnet: a\n  examples: '- b'", "did you mean \"intent\""},
           {"- regex: flight\n  examples: |\n    - (?<=a)b",
            "data:27: left out: this is not an RE2 pattern"},
           {"- lookup: citty\n  examples: '- Bern'", "did you mean \"city\""},
           {"- synonym: Bern\n  examples: '- Berne'", "data:25: left out: no example or lookup"},
           {"- synonym: Rome\n  examples: |\n    - nyc", R"(data:27: "nyc" cannot mean "Rome")"}}) {
    EXPECT_THAT(problems_of(read(rasa + item)), ElementsAre(HasSubstr(problem)));
  }
  EXPECT_THAT([&] { read(rasa + "---\n" + rasa); }, refuses<Error>("data:26", "a second document"));
  EXPECT_THAT([&] { read("nlu:\n- intent: [a\n"); },
              refuses<Error>("data:", "cannot read the YAML"));
}

TEST_F(Formats, SnipsEntitiesGiveSynonymsAndClosedLists) {
  const Corpus corpus = read(snips);
  EXPECT_THAT(problems_of(corpus), ElementsAre());
  EXPECT_THAT(slots_of(corpus.records.at(0)),
              ElementsAre(Slot{"where", "hall", "Lobby", Offsets{9, 14}},
                          Slot{"colour", "ruby", {}, Offsets{15, 19}}));
  EXPECT_THAT(corpus.records.at(1).place, testing::EndsWith("data:11"));
  EXPECT_EQ(Ontology::parse(ontology_of(corpus)), Ontology::parse(R"(
    values room { "hall" = "lobby"  "attic" }
    values hue { "red" }
    domain general { intent light { where: room  colour: span | hue  level: span | @number } })"));
  EXPECT_EQ(frames_of(read(Json::parse(snips).dump())), frames_of(corpus));
}

TEST_F(Formats, AMivsFolderLeavesOutItsTransferFilesAndAPositionMayExcludeItsEnd) {
  const std::string row =
      R"({"input": "six or six", "semantics": [{"domain": "d", "intents": [{"intent": "i", "slots": [)"
      R"({"name": "s", "value": "six", "pos": [7, 10]}]}]}]})";
  folder.write("train/a.json", row);
  const std::string transfer = folder.write("train/a_multi_5_10.json", row);
  const Corpus corpus = read_corpus({folder.path()});
  ASSERT_EQ(corpus.records.size(), 1);
  EXPECT_EQ(slots_of(corpus.records[0]).at(0).offsets, (Offsets{7, 10}));
  EXPECT_THAT(problems_of(corpus), ElementsAre(HasSubstr("a_multi_5_10.json: left out unless")));
  EXPECT_EQ(read_corpus({transfer}).records.size(), 1);
}

TEST_F(Formats, AFolderOfSplitsMayHoldFoldersOfThreeFilesOrFilesOfAnyFormat) {
  for (const std::string split : {"train", "valid", "Test"}) {
    folder.write("three/" + split + "/seq.in", "play " + split);
    folder.write("three/" + split + "/seq.out", "O B-genre");
    folder.write("three/" + split + "/label", "Play");
    folder.write("one/atis_" + split + ".txt", "play O\n" + split + " B-genre\nPlay");
  }
  for (const char* name : {"three", "one"}) {
    EXPECT_EQ(read_corpus({folder / name}).records.size(), 3);
    EXPECT_THAT(frames_of(read_corpus({folder / name}, std::nullopt, Split::dev)),
                ElementsAre("{ general [ Play ( genre = valid ) ] }"));
  }
}

TEST_F(Formats, TopsFirstVersionHasNoDomains) {
  const Corpus corpus = read(
      "Gigs today?\tGigs today ?\t[IN:GET_EVENT Gigs [SL:DATE_TIME today ] ? ]\n"
      "Far?\tFar ?\t[IN:GET_DISTANCE Far ? ]\n"
      "Is “it” on\tIs \" it \" on\t[IN:GET_EVENT Is \" [SL:NAME it ] \" on ]\n");
  EXPECT_THAT(frames_of(corpus), ElementsAre("{ general [ get event ( date time = today ) ] }",
                                             "{ general [ get distance ] }",
                                             "{ general [ get event ( name = it ) ] }"));
  EXPECT_EQ(corpus.records[0].input, "Gigs today?");
  EXPECT_THAT(
      frames_of(read("domain\tutterance\tsemantic_parse\nweather\tweather\t[IN:GET weather ]")),
      ElementsAre("{ weather [ get ] }"));
}

TEST_F(Formats, AFileInNoKnownFormatIsToldTheFormats) {
  for (const char* bytes :
       {"just words\n", "<nlu/>", "a\tb\nc\td\n", R"({"a": 1, "utterances": []})"}) {
    EXPECT_THAT([&] { read(bytes); },
                refuses<Error>("is in none of the formats", "rasa-json, snips"));
  }
}

TEST_F(Formats, BioesTagsEndTheirSpans) {
  EXPECT_THAT(
      frames_of(read("a S-x\nb B-x\nc I-x\nd E-x\ne I-x\nf U-x\ng b-y\nh L-y\ngo")),
      ElementsAre("{ general [ go ( x = a ) ( x = b c d ) ( x = e ) ( x = f ) ( y = g h ) ] }"));
}

TEST_F(Formats, AnAmbiguousSourceSaysSoAndTheFlagSettlesIt) {
  const std::string both =
      R"({"input": "a", "semantics": [], "utt": "b", "annot_utt": "b", "scenario": "d", "intent": "i"})";
  EXPECT_THAT([&] { read(both); }, refuses<Error>("--input-format records or massive"));
  folder.write("rows.json", both);
  folder.write("nlu.yml", rasa);
  EXPECT_THAT([&] { read_corpus({folder.path()}); }, refuses<Error>("--input-format rasa or mivs"));
  EXPECT_EQ(read_corpus({folder.path()}, DataFormat::rasa).records.size(), 4);
  EXPECT_EQ(read_corpus({folder.path()}, DataFormat::massive).records.at(0).input, "b");
}

TEST_F(Formats, EachReadsAlikeFromWindowsAndSaysWhenItIsNotUtf8) {
  const std::string rows =
      massive("dev", "at six", "at [time : six]") + massive("dev", "stop", "stop");
  const Json array =
      Json::array({Json::parse(split(rows, '\n')[0]), Json::parse(split(rows, '\n')[1])});
  for (const std::string& layout :
       {array.dump(), array.dump(2), array[0].dump(1) + array[1].dump(1)}) {
    EXPECT_EQ(frames_of(read(layout)), frames_of(read(rows)));
  }
  for (const std::string& clean : {rows, array.dump(2), rasa, snips, std::string("a S-x\ngo\n")}) {
    std::string windows = "\uFEFF\r\n";
    std::string utf16;
    for (const char byte : clean.substr(0, clean.find_last_not_of('\n') + 1)) {
      windows += byte == '\n' ? "\r\n" : std::string(1, byte);
      utf16 += {byte, '\0'};
    }
    EXPECT_EQ(frames_of(read(windows)), frames_of(read(clean)));
    EXPECT_THAT([&] { read(utf16); }, refuses<Error>("not UTF-8"));
  }
  EXPECT_THAT([&] { read("[\n" + array[0].dump() + "\n{}]"); },
              refuses<Error>("data:3: this is not JSON"));
}

TEST_F(Formats, ARefusalPastALimitNamesIt) {
  const auto times = [](int count, const std::string& text) {
    return join(std::vector(count, text), "");
  };
  std::string bomb = "nlu: []\na0: &a0 xxxxxxxx\n";
  for (int level = 1; level < 30; ++level) {
    bomb += std::format("a{0}: &a{0} [*a{1}, *a{1}]\n", level, level - 1);
  }
  for (const auto& [bytes, limit] : std::vector<std::pair<std::string, std::string>>{
           {"nlu: " + times(65, "[") + times(65, "]"), "limit of 64"},
           {bomb, "limit of 67108864 bytes"},
           {"d\ta\t" + times(33, "[IN:A [SL:B ") + "a" + times(66, " ]"), "limit of 64"},
           {"d\ta\t" + times(9, "[IN:A [SL:B ") + "a" + times(18, " ]"), "limit of 8"},
           {"a O\n" + times(64, "go#") + "go", "65 intents; the limit is 64"},
           {times(2049, "a S-x\n") + "go", "2049 values; the limit is 2048"},
           {times(40'000, "a O\n") + "go", "the limit is 65536"}}) {
    EXPECT_THAT([&] { read(bytes); }, refuses<Error>(limit));
  }
  std::string ontology;
  for (int number = 0; number <= 10'000; ++number) {
    ontology += std::format("domain d{} {{ intent i }}\n", number);
  }
  EXPECT_THAT([&] { Ontology::parse(ontology); },
              refuses<OntologyError>(":10001:", "limit of 20000"));
}

}  // namespace
}  // namespace espalier::test
