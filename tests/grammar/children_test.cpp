// Slots that hold an intent or a group: the language, the validator and the exports.

#include <format>

#include "grammar/brackets.h"
#include "grammar/export/exports.h"
#include "grammar/validator.h"
#include "io/json.h"
#include "ontology/narrow.h"
#include "support/errors.h"

namespace espalier::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const Ontology cafe = Ontology::parse(R"(
  values flavours { "vanilla" "caramel" }
  domain cafe {
    group syrup { flavour: flavours required  pumps: @integer(1..9) }
    intent order { syrups: syrup repeated  for: span | find | order  note: span }
    intent find { who: span }
  })");

std::vector<std::string> faults_in(const Frame& frame, const std::string& input) {
  std::vector<std::string> faults;
  for (const Violation& violation : Validator(cafe).check(frame, input)) {
    faults.push_back(violation.code + ' ' + violation.path);
  }
  return faults;
}

std::vector<std::string> faults_in(const std::string& intent) {
  return faults_in(parse_brackets("{ cafe " + intent + " }"), "2 of vanilla for my son");
}

TEST(Children, AreValidWhereTheirSlotNamesThem) {
  EXPECT_THAT(faults_in("[ order ( syrups = 2 of vanilla [ syrup ( pumps = 2 ) "
                        "( flavour = vanilla ) ] ) ( for = my son [ find ( who = son ) ] ) ]"),
              IsEmpty());
  EXPECT_THAT(faults_in("[ order ( for = my son ) ] [ find ]"), IsEmpty());
}

TEST(Children, HaveTheirFaultsNamedByPath) {
  const std::string slot = " semantics[0].intents[0].slots[0]";
  EXPECT_THAT(faults_in("[ syrup ( flavour = vanilla ) ]"),
              ElementsAre("group_as_request semantics[0].intents[0]"));
  EXPECT_THAT(faults_in("[ order ( syrups = vanilla ) ]"), ElementsAre("missing_child" + slot));
  EXPECT_THAT(faults_in("[ order ( note = my son [ find ] ) ]"),
              ElementsAre("child_not_allowed" + slot + ".child"));
  EXPECT_THAT(faults_in("[ order ( for = my [ find ( who = son ) ] ) ]"),
              ElementsAre("outside_parent" + slot + ".child.slots[0]"));
  EXPECT_THAT(faults_in("[ order ( syrups = 2 [ syrup ( pumps = 2 ) ] ) ]"),
              ElementsAre(HasSubstr(slot + ".child")));
}

TEST(Children, LieWithinTheirSlotByOffsetsEvenIfTheWordsAreSaidThereToo) {
  const auto with_son_at = [](Offsets offsets) {
    const Intent find{"find", {{"who", "son", {}, offsets}}};
    const Slot holder{.name = "for", .value = "my son", .offsets = Offsets{0, 6}, .child = find};
    return faults_in({{{"cafe", {{"order", {holder}}}}}}, "my son or son");
  };
  EXPECT_THAT(with_son_at({3, 6}), IsEmpty());
  EXPECT_THAT(with_son_at({10, 13}), ElementsAre(HasSubstr("outside_parent")));
}

TEST(Children, MakeATreeAtMostEightDeep) {
  const auto tree_of = [](int depth) {
    std::string tree = "[ order ]";
    while (--depth > 0) {
      tree = std::format("[ order ( for = son {} ) ]", tree);
    }
    return tree;
  };
  EXPECT_THAT(faults_in(tree_of(8)), IsEmpty());
  EXPECT_THAT([&] { faults_in(tree_of(9)); }, refuses<Error>("limit of 8"));
}

TEST(Children, GiveWayToAListOfTheirName) {
  const Ontology ontology =
      Ontology::parse(R"(values b { "x" } domain d { intent a { s: b } intent b })");
  EXPECT_EQ(ontology.domains[0].intents[0].slots[0].rule, ValueRule{.lists = {"b"}});
  EXPECT_THAT([] { Ontology::parse(R"(values b { "x" } domain d { intent a group b })"); },
              refuses<OntologyError>("a list has that name"));
  const Ontology more = Ontology::parse("domain d { intent a { t: b } intent b }");
  EXPECT_THAT([&] { grow(ontology, more); }, refuses<OntologyError>("a list has that name"));
}

TEST(Children, AreOfTheirOwnDomainWhichNeedsAnIntent) {
  EXPECT_THAT([] { Ontology::parse("domain d { intent a { s: b } } domain e { intent b }"); },
              refuses<OntologyError>("1:26", "in this domain"));
  EXPECT_THAT([] { Ontology::parse("domain d { group g { s: span } }"); },
              refuses<OntologyError>("has no intent"));
}

TEST(Children, HaveAParentOfAtMost64Slots) {
  const auto parent_of = [](int count) {
    std::string slots;
    while (--count > 0) {
      slots += std::format("s{}: span ", count);
    }
    Ontology::parse("domain d { intent a { " + slots + " last: a } }");
  };
  parent_of(64);
  EXPECT_THAT([&] { parent_of(65); }, refuses<OntologyError>("65 slots", "the limit is 64"));
}

TEST(Children, OfANarrowedOntologyStayButAreNoRequests) {
  const Validator validator(narrow(cafe, {"cafe.order"}));
  const auto check = [&](const char* frame) { return validator.check(parse_brackets(frame), "a"); };
  EXPECT_THAT(check("{ cafe [ order ( for = a [ find ] ) ] }"), IsEmpty());
  EXPECT_EQ(check("{ cafe [ find ] }").size(), 1);
  EXPECT_THAT([] { narrow(cafe, {"cafe.syrup"}); }, refuses<OntologyError>("only a slot can hold"));
}

TEST(Children, AreDefinedOnceInEachExport) {
  const std::string grammar = to_gbnf(cafe).text;
  EXPECT_THAT(grammar, HasSubstr(R"(domain-1 ::= "{ cafe" (intent-1-2 | intent-1-3)+ " }")"));
  EXPECT_THAT(grammar, HasSubstr(R"x((" ( syrups = " value-0 intent-1-1 " )" | " ( for = ")x"));

  const Json definitions = Json::parse(to_json_schema(cafe).text).at("$defs");
  EXPECT_EQ(definitions.at("child0_0").at("properties").at("intent").at("const"), "syrup");

  const Json tools = Json::parse(to_tools(cafe).text);
  ASSERT_EQ(tools.size(), 2);
  const Json& order = tools[0].at("function").at("parameters");
  EXPECT_EQ(order.at("properties").at("syrups").at("anyOf").at(0).at("items").at("$ref"),
            "#/$defs/cafe__syrup");
  EXPECT_EQ(order.at("$defs").at("cafe__syrup").at("required"), Json::array({"flavour", "pumps"}));
}

}  // namespace
}  // namespace espalier::test
