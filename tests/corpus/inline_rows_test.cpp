#include "corpus/formats/inline_rows.h"

#include <gmock/gmock.h>

#include "corpus/reader.h"
#include "grammar/brackets.h"
#include "support/files.h"

namespace espalier::test {
namespace {

class InlineRows : public testing::Test {
 protected:
  Corpus read(const std::string& bytes) const {
    return read_corpus({folder.write("typed.txt", bytes)}, std::nullopt, std::nullopt);
  }

  std::string frame_of(const std::string& line) const {
    return print_brackets(read(line).records.at(0).frame);
  }

  Folder folder;
};

TEST_F(InlineRows, GiveTextAndOffsetsHoweverTheFileWasSaved) {
  for (const std::string bytes :
       {"on: öffne the [ tea kettle ](device) \\[now\\]",
        "\uFEFF# A note\r\n\r\n  on :  öffne the [ tea kettle ]( device ) \\[now\\] \r\n"}) {
    const Record row = read(bytes).records.at(0);
    EXPECT_EQ(row.input, "öffne the  tea kettle  [now]");
    EXPECT_EQ(row.frame.domains.at(0).intents.at(0).slots,
              (std::vector<Slot>{{"device", "tea kettle", std::nullopt, Offsets{11, 21}}}));
  }
}

TEST_F(InlineRows, SayWhichIntentHasEachSlot) {
  EXPECT_EQ(frame_of("home/on + home/dim: [lamp](on/device, 2/device) on, at [5](dim/level)"),
            "{ home [ on ( device = lamp ) ] [ dim ( device = lamp ) ( level = 5 ) ] }");
}

TEST_F(InlineRows, TakeCanonicalAndImpliedValues) {
  const std::vector<Slot> slots = read("go: to [DC](city=Washington, (D.C.))[](speed=fast)")
                                      .records.at(0)
                                      .frame.domains.at(0)
                                      .intents.at(0)
                                      .slots;
  EXPECT_EQ(slots, (std::vector<Slot>{{"city", "Washington, (D.C.)", "DC", Offsets{3, 5}},
                                      {"speed", "fast"}}));
  EXPECT_TRUE(read("out_of_scope: note: hello").records.at(0).frame.empty());
}

TEST_F(InlineRows, ThatAreFaultyAreLeftOutWithTheCause) {
  const std::map<std::string, std::string> causes = {
      {"switch on the lamp", "an intent and a colon"},
      {"on: the [lamp] (device)", "expected [words](slot)"},
      {"on + off: the [lamp](device)", "say which intent"},
      {"on + on: the [lamp](on/device)", "say which intent"},
      {"on + off: the [lamp](3/device)", "has no intent \"3\""},
      {"on: the [lamp](device, thing)", "needs its intent"},
      {"on: the [](device)", "neither words nor a value"},
      {"wake me at 7:30", "an intent and a colon"},
      {"on, off: both", "first + second"},
      {"go: to [nyc](city:New York)", "a value follows ="},
      {"on: [it](device=lamp, area=hall)", "needs its intent"},
      {"on:", "no text"},
      {"out_of_scope: a [lamp](device)", "has no slots"}};
  for (const auto& [line, cause] : causes) {
    const Corpus corpus = read("on: lamp on\n" + line);
    EXPECT_EQ(corpus.records.size(), 1) << line;
    EXPECT_THAT(corpus.problems.at(0).message, testing::HasSubstr(cause));
    EXPECT_THAT(corpus.problems.at(0).place, testing::EndsWith("typed.txt:2"));
  }
}

TEST_F(InlineRows, TakeTheirDomainsFromAnOntologyWhereOnlyOneHasTheIntent) {
  std::vector<Record> rows = read("on + play + stop + car/stop: anything").records;
  place_in_domains(Ontology::parse("domain home { intent on intent stop } "
                                   "domain car { intent play intent stop }"),
                   rows);
  EXPECT_EQ(print_brackets(rows[0].frame),
            "{ home [ on ] } { car [ play ] } { general [ stop ] } { car [ stop ] }");
}

}  // namespace
}  // namespace espalier::test
