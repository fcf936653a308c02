// Snips' YAML, and the exports of Dialogflow, LUIS and Alexa.

#include "corpus/formats_fixture.h"

namespace espalier::test {
namespace {

TEST_F(Formats, SnipsYamlTakesEntitiesFromAnyFileAndFillsInTheValuesThatAreLeftOut) {
  folder.write("a.yaml", R"(# Flights
---
type: intent
name: fly
slots:
  - name: to
    entity: city
utterances:
  - from [from](Paris) to [to](the big apple)
  - leave [from:city](Paris) [day:snips/datetime](today)
  - "[to] please"
  - go [to] [day]
  - go [to](Oslo
)");
  folder.write("b.yaml", R"(---
type: entity
name: city
automatically_extensible: no
values:
  - [New York, the big apple]
  - Paris
---
)");
  const Corpus corpus = read_corpus({folder.path()});
  EXPECT_THAT(problems_of(corpus), ElementsAre(HasSubstr("a.yaml:13: expected the slot's words")));
  EXPECT_THAT(frames_of(corpus),
              ElementsAre("{ general [ fly ( from = Paris ) ( to = New York ) ] }",
                          "{ general [ fly ( from = Paris ) ( day = today ) ] }",
                          "{ general [ fly ( to = New York ) ] }"));
  EXPECT_EQ(Ontology::parse(ontology_of(corpus)), Ontology::parse(R"(
    values city { "New York" = "the big apple"  "Paris" }
    domain general { intent fly { day: span | @time  from: city  to: city  says "go {to} {day}" } })"));
}

constexpr const char* pizza_ontology = R"(
  language "de"
  values size { "groß" = "riesig"  "klein" }
  domain general { intent "order.pizza" {
    size: size required  count: span | @number  code: /[A-Z]\d/ repeated } })";

TEST_F(Formats, ADialogflowEsAgentIsReadInItsDefaultLanguage) {
  folder.write("agent.json", R"({"language": "de"})");
  folder.write("package.json", R"({"version": "1.0.0"})");
  folder.write("entities/size.json", R"({"name": "size", "automatedExpansion": false})");
  folder.write("entities/size_entries_de.json",
               R"([{"value": "groß", "synonyms": ["groß", "riesig"]}, {"value": "klein"}])");
  folder.write("entities/code.json", R"({"name": "code", "isRegexp": true})");
  folder.write("entities/code_entries_de.json", R"([{"value": "[A-Z]\\d"}])");
  folder.write("intents/Welcome.json", R"({"name": "Welcome"})");
  folder.write("intents/Fallback.json", R"({"name": "Fallback", "fallbackIntent": true})");
  folder.write("intents/Fallback_usersays_de.json", R"([{"data": [{"text": "hm"}]}])");
  folder.write("intents/order_pizza.json", R"({"name": "order.pizza", "responses": [{"parameters": [
    {"name": "size", "dataType": "@size", "required": true}, {"name": "count", "dataType": "@sys.number"},
    {"name": "code", "dataType": "@code", "isList": true}, {"name": "kept", "value": "#order.kept"}]}]})");
  folder.write("intents/order_pizza_usersays_fr.json", R"([{"data": [{"text": "non"}]}])");
  folder.write("intents/order_pizza_usersays_de.json", R"([{"isTemplate": false, "data": [
    {"text": "riesig ", "meta": "@size", "alias": "size"}, {"text": "heute", "meta": "@sys.ignore"},
    {"text": ", "}, {"text": "2", "meta": "@sys.number", "alias": "count"}]}])");
  for (const std::string& path : {folder.path().string(), folder / "agent.json"}) {
    const Corpus corpus = read_corpus({path});
    EXPECT_THAT(frames_of(corpus),
                ElementsAre("{ }", "{ general [ order.pizza ( size = groß ) ( count = 2 ) ] }"));
    EXPECT_THAT(problems_of(corpus), ElementsAre(HasSubstr(R"("Welcome" has no training phrases)"),
                                                 HasSubstr("its files in fr")));
    EXPECT_EQ(Ontology::parse(ontology_of(corpus)), Ontology::parse(pizza_ontology));
  }
  EXPECT_THAT([&] { read_corpus({folder / "intents/order_pizza_usersays_de.json"}); },
              refuses<Error>("name the folder that has its agent.json"));
  EXPECT_THAT([&] { read("PK\3\4agent"); }, refuses<Error>("a ZIP archive"));
}

TEST_F(Formats, ADialogflowAgentIsFoundOneFolderDownAndLosesNoFileInSilence) {
  folder.write("bot/agent.json", R"({"language": "pt-br"})");
  folder.write("bot/intents/a.json", R"({"name": "a"})");
  folder.write("bot/intents/a_usersays_pt-BR.json", R"([{"data": [{"text": "oi"}]}])");
  folder.write("bot/intents/b_usersays_pt-br.json", R"([{"data": [{"text": "tchau"}]}])");
  const Corpus corpus = read_corpus({folder.path()});
  EXPECT_THAT(frames_of(corpus), ElementsAre("{ general [ a ] }"));
  EXPECT_THAT(problems_of(corpus), ElementsAre(HasSubstr("b_usersays_pt-br.json: left out")));
}

TEST_F(Formats, WhatIsCloseToLuissJsonIsRefusedByName) {
  EXPECT_THAT([&] { read(R"({"luis_schema_version": "1.3.0"})"); }, refuses<Error>("schema 1"));
  EXPECT_THAT([&] { read(R"({"metadata": {"projectKind": "Conversation"}})"); },
              refuses<Error>("CLU"));
  EXPECT_THAT([&] { read_corpus({folder.write("a.lu", "# Greet\n- hi")}); },
              refuses<Error>("as JSON"));
}

TEST_F(Formats, ADialogflowCxAgentIsReadToo) {
  folder.write("agent.json", R"({"defaultLanguageCode": "en"})");
  folder.write("flows/Start/Start.json", "{}");
  folder.write("entityTypes/size/size.json", R"({"displayName": "size", "kind": "KIND_MAP"})");
  folder.write("entityTypes/size/entities/en.json",
               R"({"entities": [{"value": "large", "synonyms": ["big"]}]})");
  folder.write("intents/order/order.json", R"({"name": "4f1c", "displayName": "order",
    "parameters": [{"id": "how", "entityType": "@size"}]})");
  folder.write("intents/order/trainingPhrases/en.json", R"({"trainingPhrases": [
    {"parts": [{"text": "a "}, {"text": "big", "parameterId": "how"}], "repeatCount": 1}]})");
  const Corpus corpus = read_corpus({folder.path()});
  EXPECT_THAT(problems_of(corpus), ElementsAre());
  EXPECT_THAT(slots_of(corpus.records.at(0)),
              ElementsAre(Slot{"how", "large", "big", Offsets{2, 5}}));
  EXPECT_THAT(ontology_of(corpus), HasSubstr("how: size\n"));
}

TEST_F(Formats, ALuisAppKeepsItsLabelsAndGainsThoseThatLuisFindsByItself) {
  const Corpus corpus = read(R"({"luis_schema_version": "7.0.0", "culture": "en-us",
    "intents": [{"name": "None"}, {"name": "Book"}, {"name": "Unused"}],
    "closedLists": [{"name": "seat", "subLists": [{"canonicalForm": "first", "list": ["first class"]}]}],
    "regex_entities": [{"name": "flight", "regexPattern": "[a-z]{2}\\d+"}],
    "prebuiltEntities": [{"name": "number"}, {"name": "email"}],
    "patterns": [{"pattern": "[please] (fly|go) to {city:to}", "intent": "Book"}],
    "utterances": [
      {"text": "😀 to new york", "intent": "Book", "entities": [{"entity": "city", "role": "to", "startPos": 6, "endPos": 13}]},
      {"text": "two first class on lh7", "intent": "Book", "entities": []},
      {"text": "ann lee", "intent": "Book", "entities": [{"entity": "who", "startPos": 0, "endPos": 6,
        "children": [{"entity": "last", "startPos": 4, "endPos": 6}]}]},
      {"text": "two cats", "intent": "None", "entities": []},
      {"text": "a", "intent": "Book", "entities": [{"entity": "who", "startPos": 3, "endPos": 6}]}]})");
  EXPECT_THAT(frames_of(corpus),
              ElementsAre("{ general [ Book ( city.to = new york ) ] }",
                          "{ general [ Book ( number = two ) ( seat = first ) ( flight = lh7 ) ] }",
                          "{ general [ Book ( who = ann lee [ who ( last = lee ) ] ) ] }", "{ }"));
  EXPECT_THAT(
      problems_of(corpus),
      ElementsAre(HasSubstr("data:13: the label from 3 to 6"), HasSubstr(R"("Unused" has no)"),
                  HasSubstr(R"("seat" by itself, so 1)"), HasSubstr(R"("flight" by itself, so 1)"),
                  HasSubstr(R"("number" by itself, so 1)"), HasSubstr(R"(entity "email")")));
  EXPECT_THAT(ontology_of(corpus),
              testing::AllOf(HasSubstr("number: span | @number"), HasSubstr("seat: seat\n"),
                             HasSubstr(R"("[please] (fly|go) to {city.to}")")));
  EXPECT_THAT(frames_of(read(R"([{"text": "to rome", "intent": "Book",
                "entities": [{"entity": "city", "startPos": 3, "endPos": 6}]}])")),
              ElementsAre("{ general [ Book ( city = rome ) ] }"));
}

TEST_F(Formats, AnAlexaSkillsSamplesAreTemplates) {
  const Corpus corpus = read_corpus({folder.write("de-DE.json", R"x({"interactionModel": {
    "languageModel": {"invocationName": "pizza", "intents": [
      {"name": "AMAZON.StopIntent", "samples": []},
      {"name": "AMAZON.FallbackIntent", "samples": ["hm"]},
      {"name": "Order", "slots": [{"name": "size", "type": "Size", "multipleValues": {"enabled": true}},
                                  {"name": "count", "type": "AMAZON.NUMBER"}],
       "samples": ["{count} {size} (bitte)", "eine {riesig|size}", "eine {size"]}],
      "types": [{"name": "Size", "values": [{"id": "L", "name": {"value": "groß", "synonyms": ["riesig"]}}]}]},
    "dialog": {"intents": [{"name": "Order", "slots": [{"name": "size", "elicitationRequired": true}]}]}}})x")});
  EXPECT_THAT(problems_of(corpus), ElementsAre(HasSubstr(R"("AMAZON.StopIntent" has no samples)"),
                                               HasSubstr("de-DE.json:7: expected {slot}")));
  EXPECT_EQ(Ontology::parse(ontology_of(corpus)), Ontology::parse(R"x(
    language "de-DE"
    values Size { "groß" = "riesig" }
    domain general { intent Order {
      count: span | @number  size: span | Size required repeated
      says "{count} {size} \\(bitte\\)" "eine {(riesig):size}" } }
    out_of_scope "hm")x"));
}

}  // namespace
}  // namespace espalier::test
