// Trees in labelled data: TOP's nested intents, inline rows, and composite entities.

#include "corpus/formats_fixture.h"

namespace espalier::test {
namespace {

TEST_F(Formats, TopsIntentsStayInTheirSlotsAndOneThatIsOnlyEverThereIsAGroup) {
  const Corpus corpus = read(
      "map\tgo to my gym\t[IN:GO go to [SL:TO [IN:FIND [SL:WHOSE my ] gym ] ] ]\n"
      "map\tgo to a b\t[IN:GO go to [SL:TO [IN:FIND a ] [IN:FIND b ] ] ]\n");
  EXPECT_THAT(frames_of(corpus),
              ElementsAre("{ map [ go ( to = my gym [ find ( whose = my ) ] ) ] }"));
  EXPECT_EQ(slots_of(corpus.records.at(0)).at(0).child->slots.at(0).offsets, (Offsets{6, 8}));
  EXPECT_THAT(problems_of(corpus), ElementsAre("data:2: left out: a slot holds several intents"));
  EXPECT_EQ(
      Ontology::parse(ontology_of(corpus)),
      Ontology::parse("domain map { intent go { to: span | find } group find { whose: span } }"));
}

TEST_F(Formats, InlineRowsNestTheirBrackets) {
  const Corpus corpus = read(
      "order: [[two](pumps) of [mint](flavour)[](kind=plain)](syrups > syrup) for [me](for>self)\n"
      "order: [[two](pumps) of mint](syrups)\n"
      "order: [[two](pumps) of mint\n");
  EXPECT_THAT(frames_of(corpus),
              ElementsAre("{ general [ order ( syrups = two of mint [ syrup ( pumps = two ) "
                          "( flavour = mint ) ( kind = plain ) ] ) ( for = me [ self ] ) ] }"));
  EXPECT_EQ(slots_of(corpus.records.at(0)).at(0).child->slots.at(1).offsets, (Offsets{7, 11}));
  EXPECT_THAT(problems_of(corpus),
              ElementsAre(HasSubstr("as in (syrups > NAME)"), HasSubstr("expected [words](slot)")));
  for (const std::string label : {"a -> b", "a >", "> b", "a > b > c", "a > d/b"}) {
    EXPECT_THAT(problems_of(read("go: a\ngo: [x](" + label + ")")),
                ElementsAre(HasSubstr("expected (slot > child)")));
  }
}

TEST_F(Formats, ALuisCompositeIsAGroupOfTheLabelsWithinIt) {
  const Corpus corpus = read(R"({"luis_schema_version": "3.2.0", "intents": [{"name": "Buy"}],
    "entities": [{"name": "fare"}], "prebuiltEntities": [{"name": "number"}],
    "composites": [{"name": "tickets", "children": ["number", "fare"]}],
    "utterances": [{"text": "two adult for 9", "intent": "Buy", "entities": [
      {"entity": "fare", "startPos": 4, "endPos": 8},
      {"entity": "tickets", "startPos": 0, "endPos": 8}]}]})");
  EXPECT_THAT(frames_of(corpus),
              ElementsAre("{ general [ Buy ( tickets = two adult [ tickets ( number = two ) "
                          "( fare = adult ) ] ) ( number = 9 ) ] }"));
  EXPECT_THAT(ontology_of(corpus), HasSubstr("group tickets {"));
}

TEST_F(Formats, ALuisSubentityTakesTheListThatItRequires) {
  const Corpus corpus = read(R"({"luis_schema_version": "7.0.0", "intents": [{"name": "Buy"}],
    "closedLists": [{"name": "sizes", "subLists": [{"canonicalForm": "large", "list": ["big"]}]}],
    "entities": [{"name": "cup", "children": [
      {"name": "size", "features": [{"modelName": "sizes", "isRequired": true}]}]}],
    "utterances": [{"text": "a big tea", "intent": "Buy", "entities": [
      {"entity": "cup", "startPos": 2, "endPos": 8,
       "children": [{"entity": "size", "startPos": 2, "endPos": 4}]}]}]})");
  EXPECT_THAT(frames_of(corpus),
              ElementsAre("{ general [ Buy ( cup = big tea [ cup ( size = large ) ] ) ] }"));
  EXPECT_THAT(ontology_of(corpus), HasSubstr("size: sizes\n"));
}

TEST_F(Formats, ADialogflowCompositeIsTakenApartByItsEntries) {
  folder.write("agent.json", R"({"language": "en"})");
  folder.write("entities/way.json", R"({"name": "way"})");
  folder.write("entities/way_entries_en.json", R"([{"value": "back", "synonyms": ["backward"]}])");
  folder.write("entities/move.json", R"({"name": "move", "isEnum": true})");
  folder.write("entities/move_entries_en.json",
               R"([{"value": "@sys.number:steps steps @way:way"}, {"value": "@way:way"},
                   {"value": "nowhere"}])");
  folder.write("intents/walk.json", R"({"name": "walk"})");
  folder.write("intents/walk_usersays_en.json", R"([
    {"data": [{"text": "go "}, {"text": "two steps backward", "meta": "@move", "alias": "how"}]},
    {"data": [{"text": "go "}, {"text": "far away", "meta": "@move", "alias": "how"}]}])");
  const Corpus corpus = read_corpus({folder.path()});
  EXPECT_THAT(
      frames_of(corpus),
      ElementsAre("{ general [ walk ( how = two steps backward [ move group ( steps = two ) "
                  "( way = back ) ] ) ] }",
                  "{ general [ walk ( how = far away ) ] }"));
  EXPECT_THAT(problems_of(corpus), ElementsAre(HasSubstr(R"("far away", so it stays whole)")));
  EXPECT_THAT(ontology_of(corpus), testing::AllOf(HasSubstr("group \"move group\" {"),
                                                  HasSubstr("steps: span | @number")));
}

}  // namespace
}  // namespace espalier::test
