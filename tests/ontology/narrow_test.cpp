#include "ontology/narrow.h"

#include "support/errors.h"

namespace espalier::test {
namespace {

const Ontology model = Ontology::parse(R"(
  values people { "Ann" }
  domain phone { intent call { who: people } intent hang.up }
  domain music { intent play })");

TEST(Narrow, KeepsTheNamedDomainsAndIntentsEvenWhenNamesHoldDots) {
  EXPECT_EQ(
      narrow(model, {"phone.hang.up", "music"}).domains,
      Ontology::parse("domain phone { intent hang.up } domain music { intent play }").domains);
}

TEST(Narrow, RefusesAFilterThatNamesNothing) {
  EXPECT_THAT([] { narrow(model, {"musci"}); },
              refuses<OntologyError>("names no domain or intent", "did you mean \"music\""));
}

TEST(Widen, KeepsBothOfTwoListsWithOneName) {
  const Ontology wide = widen(
      model,
      Ontology::parse(R"(values people { "Bo" } domain phone { intent call { who: people } })"));
  std::vector<std::string> values;
  for (const std::string& list : wide.domains[0].intents[0].slots[0].rule.lists) {
    values.push_back(find_named(wide.lists, list)->entries[0].value);
  }
  EXPECT_THAT(values, testing::ElementsAre("Ann", "Bo"));
}

TEST(Widen, RefusesWhatTheModelNeverLearnt) {
  EXPECT_THAT([] { widen(model, Ontology::parse("domain phone { intent call { whom: span } }")); },
              refuses<OntologyError>("was not trained with", "\"whom\"", "did you mean \"who\""));
}

}  // namespace
}  // namespace espalier::test
