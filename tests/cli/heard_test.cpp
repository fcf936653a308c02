// Misheard and mistyped sentences, from the command line.

#include <gmock/gmock.h>
#include <format>

#include "support/files.h"
#include "support/program.h"

namespace espalier::test {
namespace {

Json parsed_with_contacts(const std::string& text, const std::vector<std::string>& contacts) {
  const Json row = {{"input", text}, {"options", {{"lists", {{"recipient", contacts}}}}}};
  return espalier({"parse"}, row.dump()).records().at(0);
}

std::vector<std::string> recipients_in(const Json& record) {
  std::vector<std::string> all;
  for (const Json& domain : record["semantics"]) {
    for (const Json& slot : domain["intents"][0]["slots"]) {
      if (slot["name"] == "recipient") {
        all.push_back(slot["value"]);
      }
    }
  }
  return all;
}

TEST(Heard, AContactIsFoundLessSurelyThanWhenTyped) {
  const Json heard = parsed_with_contacts("text Shaun that I am late", {"Sean", "Cathryn"});
  EXPECT_THAT(recipients_in(heard), testing::ElementsAre("Sean"));
  EXPECT_LT(heard["confidence"],
            parsed_with_contacts("text Sean that I am late", {"Sean", "Cathryn"})["confidence"]);
  EXPECT_EQ(espalier({"validate"}, heard.dump()).status, 0);
  EXPECT_THAT(recipients_in(parsed_with_contacts("tell Katherine hello", {"Sean", "Cathryn"})),
              testing::ElementsAre("Cathryn"));
}

TEST(Heard, AnUnlistedNameIsNoListedOneThatWouldBeActedOn) {
  EXPECT_THAT(recipients_in(parsed_with_contacts("text Zed that I am late", {"Mary", "Bob"})),
              testing::IsEmpty());
  const Json cut =
      parsed_with_contacts("Tell Omar Kowalczyk I will be there soon", {"Omar", "Omar Haddad"});
  EXPECT_TRUE(recipients_in(cut).empty() || cut["confidence"] < 0.5) << cut;
  EXPECT_GT(parsed_with_contacts("text Omar Merry Christmas", {"Omar", "Bob"})["confidence"], 0.5);
  for (const auto& [said, listed] : {std::pair{"Jane Smith", "John Smith"},
                                     {"Tim Baker", "Tom Baker"},
                                     {"Christina", "Christian"},
                                     {"Joan", "John"},
                                     {"Michelle", "Michael"},
                                     {"Adams", "Adam"},
                                     {"granddaughter", "Grandmother"}}) {
    const Json other = parsed_with_contacts(std::format("text {} that I am late", said), {listed});
    EXPECT_TRUE(recipients_in(other).empty() || other["confidence"] < 0.5) << other;
  }
}

TEST(Heard, ATypoKeepsItsAction) {
  for (const auto& [text, act] :
       {std::pair{"colse the trunk", "close"}, {"opne the sunrof", "open"}}) {
    EXPECT_THAT(espalier({"parse", "--format", "brackets", "--text", text}).out,
                testing::HasSubstr(std::format("control_opening ( act = {} )", act)));
  }
}

class HeardBy : public testing::TestWithParam<std::string> {};

TEST_P(HeardBy, ANewModelMatchesSimilarEntries) {
  const Folder folder;
  const std::string ontology = folder.write("cafe.onto", R"(
      values item { "coffee" "lemonade" "samosa" "croissant" }
      domain cafe { intent order { item: item  says "(a|one|three|get me a) {item} [please]" } })");
  const std::string model = folder / "model";
  ASSERT_EQ(espalier({"train", "--ontology", ontology, "--encoder", GetParam(), "--init", "none",
                      "--out", model, "--no-recipe", "--epochs", "8", "--set", "template_rows=300"})
                .status,
            0);
  const Json slot = espalier({"parse", "--model", model, "--text", "get me a cofee"})
                        .records()
                        .at(0)
                        .at("semantics")
                        .at(0)["intents"][0]["slots"][0];
  EXPECT_EQ(slot["value"], "coffee");
  EXPECT_EQ(slot["match"], "similar");
}

INSTANTIATE_TEST_SUITE_P(Encoders, HeardBy, testing::Values("birgat", "slclf", "relanet"),
                         [](const auto& each) { return each.param; });

}  // namespace
}  // namespace espalier::test
