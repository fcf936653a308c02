#include "corpus/induce.h"
#include "corpus/reader.h"
#include "evaluation/accuracy.h"
#include "grammar/brackets.h"
#include "io/strings.h"
#include "io/suggestions.h"
#include "records/record_json.h"
#include "support/errors.h"
#include "support/files.h"

namespace espalier::test {
namespace {

using testing::HasSubstr;

const std::string blocks =
    "fly O\nto O\nnew B-city\nyork I-city\nflight\n\n"
    "rain O\nin O\nZürich B-city\ntoday B-day\nweather\n\n"
    "fly O\nto O\noslo B-city\nand O\nrome B-city\nand O\nrain O\nin O\nbern "
    "B-city\nflight#weather\n";

class Bio : public testing::Test {
 protected:
  Corpus read(const std::string& bytes) const { return read_corpus({folder.write("data", bytes)}); }

  static std::vector<std::string> lines_of(const Corpus& corpus) {
    std::vector<std::string> lines;
    lines.reserve(corpus.records.size());
    for (const Record& record : corpus.records) {
      lines.push_back(print_json(write_record(record)));
    }
    return lines;
  }

  Folder folder;
};

TEST_F(Bio, SlotsGetOffsetsAndGoToTheSentenceThatTheyStandIn) {
  const std::vector<Record> rows = read(blocks).records;
  ASSERT_EQ(rows.size(), 3);
  EXPECT_EQ(rows[1].input, "rain in Zürich today");
  EXPECT_THAT(rows[1].frame.domains[0].intents[0].slots,
              testing::ElementsAre(Slot{"city", "Zürich", {}, Offsets{8, 14}},
                                   Slot{"day", "today", {}, Offsets{15, 20}}));
  EXPECT_EQ(print_brackets(rows[0].frame), "{ general [ flight ( city = new york ) ] }");
  EXPECT_EQ(print_brackets(rows[2].frame),
            "{ general [ flight ( city = oslo ) ( city = rome ) ] [ weather ( city = bern ) ] }");
}

TEST_F(Bio, BothLayoutsAndTheirRecordsReadAlike) {
  const std::vector<std::string> expected = lines_of(read(blocks));
  folder.write("seq.in",
               "\uFEFFfly to new york\r\nrain in Zürich today\r\n"
               "fly to oslo and rome and rain in bern\r\n\r\n");
  folder.write("seq.out",
               "O O B-city I-city\nO O\tB-city B-day \nO O B-city O B-city O O O B-city");
  folder.write("label", "flight\nweather\nflight#weather\n");
  EXPECT_EQ(lines_of(read_corpus({folder.path()})), expected);
  EXPECT_EQ(lines_of(read_corpus({folder / "seq.in"})), expected);
  EXPECT_EQ(lines_of(read(join(expected, "\n"))), expected);

  folder.write("label", "flight\nweather\n");
  EXPECT_THAT([&] { read_corpus({folder.path()}); }, refuses<Error>("label ends after 2 rows"));
}

TEST_F(Bio, AStrayInsideTagBeginsASpan) {
  EXPECT_EQ(print_brackets(read("a\tI-x\nb\tI-y\nc\tI-y\nd\tO\ne\tI-y\ngo\n").records.at(0).frame),
            "{ general [ go ( x = a ) ( y = b c ) ( y = e ) ] }");
}

TEST_F(Bio, ABadRowIsReportedWithItsLineAndTheRestAreKept) {
  for (const auto& [row, cause] : std::vector<std::pair<std::string, std::string>>{
           {"a O\nb\nc O\ngo", "a word and its tag on line 5"},
           {"a city\ngo", R"(the tag of "a" must be)"},
           {"a O\nb O", "expected the row's intents"},
           {"a O\ngo##stop", "an intent is empty"},
           {"go", "0 words"},
           {"\xFF O\ngo", "not UTF-8"}}) {
    const Corpus corpus = read("a O\ngo\n\n" + row + "\n\n\nb O\ngo");
    EXPECT_EQ(corpus.records.size(), 2);
    ASSERT_EQ(corpus.problems.size(), 1) << row;
    EXPECT_THAT(corpus.problems[0].place, testing::EndsWith("data:4"));
    EXPECT_THAT(corpus.problems[0].message, HasSubstr(cause));
  }
}

TEST_F(Bio, AnIntentGetsEverySlotThatSharesARowWithIt) {
  const Ontology ontology =
      induce(read(blocks + "\nrain O\nnow B-day\nand O\nhi O\nweather#greet").records);
  const std::vector<IntentSpec>& intents = ontology.domains.at(0).intents;
  EXPECT_THAT(names_of(find_named(intents, "flight")->slots), testing::ElementsAre("city"));
  EXPECT_THAT(names_of(find_named(intents, "greet")->slots), testing::ElementsAre("day"));
}

TEST_F(Bio, ScoresCompareSetsOfIntentsAndOfSpans) {
  const Record gold = read(blocks).records.at(2);
  Frame regrouped = gold.frame;
  std::vector<Intent>& intents = regrouped.domains[0].intents;
  std::swap(intents[0].slots, intents[1].slots);
  intents.push_back({"flight"});
  EXPECT_TRUE(is_right(gold, regrouped));
  EXPECT_FALSE(is_right({gold.input, gold.frame}, regrouped));

  intents[1].slots.pop_back();
  intents[0].slots[0].offsets = Offsets{0, 3};
  EXPECT_FALSE(is_right(gold, regrouped));
  FlatAccuracy accuracy;
  accuracy.add(gold.frame, regrouped, false);
  EXPECT_EQ(accuracy.intents.percent(), 100);
  EXPECT_EQ(accuracy.slot_f1(), 40);  // One of the two offered is among the three wanted.
}

}  // namespace
}  // namespace espalier::test
