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

TEST(PartOfAModel, RefusesWhatTheModelNeverLearnt) {
  EXPECT_THAT(
      [] { check_part_of(model, Ontology::parse("domain phone { intent call { whom: span } }")); },
      refuses<OntologyError>("was not trained with", "\"whom\"", "did you mean \"who\""));
}

}  // namespace
}  // namespace espalier::test
