// CoNLL's columns, tables of intents, and CLINC150.

#include <gmock/gmock.h>

#include "corpus/reader.h"
#include "grammar/brackets.h"
#include "support/errors.h"
#include "support/files.h"

namespace espalier::test {
namespace {

using testing::ElementsAre;

class Columnar : public testing::Test {
 protected:
  /// Each row's input and frame. The whole corpus stays in `corpus`.
  std::vector<std::string> rows_of(const std::string& name, const std::string& bytes,
                                   const Columns& columns = {}, std::optional<Split> split = {}) {
    corpus = read_corpus({folder.write(name, bytes)}, std::nullopt, split, columns);
    std::vector<std::string> rows;
    rows.reserve(corpus.records.size());
    for (const Record& record : corpus.records) {
      rows.push_back(record.input + ' ' + print_brackets(record.frame));
    }
    return rows;
  }

  Folder folder;
  Corpus corpus;
};

TEST_F(Columnar, ConllTakesItsInputFromTheTextThatItsWordsSpell) {
  EXPECT_THAT(
      rows_of(
          "a.conll",
          "\uFEFF# id = 1\r\n# text = 今日は雨?\r\n# intent = weather/find\r\n1\t今\tx\tB-when\r\n"
          "2\t日\tx\tI-when\r\n3\tは\tx\tO\r\n4\t雨\tx\tB-what\r\n5\t?\tx\tO\r\n\r\n"
          "# text: something else\n# a "
          "remark\n1\tplay\tPlay\tO\n2\t#\tPlay\tB-song\n3\t1\tPlay\tI-song"),
      ElementsAre("今日は雨? { general [ weather/find ( when = 今日 ) ( what = 雨 ) ] }",
                  "play # 1 { general [ Play ( song = # 1 ) ] }"));
  EXPECT_EQ(corpus.records[0].frame.domains[0].intents[0].slots[1].offsets, (Offsets{3, 4}));
}

TEST_F(Columnar, ConllReportsARowWithoutAnIntent) {
  EXPECT_THAT(rows_of("a", "# intent = a\nhi O\n\n# text = yo\nyo O\n"), testing::SizeIs(1));
  EXPECT_THAT(corpus.problems,
              ElementsAre(testing::Field(&Problem::message, testing::HasSubstr("no intent"))));
}

TEST_F(Columnar, ATableNeedsNoFlagsForTheUsualColumns) {
  EXPECT_THAT(rows_of("a.csv", "Text,category\n\"one, \"\"two\"\"\nthree\",card \n\nno label,\n"),
              ElementsAre("one, \"two\"\nthree { general [ card ] }"));
  EXPECT_THAT(corpus.problems, testing::SizeIs(1));
  EXPECT_THAT(rows_of("a", "id\tintent\tutterance\n1\tgreet\thi\n"),
              ElementsAre("hi { general [ greet ] }"));
}

TEST_F(Columnar, ATablesOtherColumnsAreNamed) {
  const std::string table = "Satz;Absicht\nhallo;gruß\n";
  EXPECT_THAT(rows_of("a", table, {"satz", "Absicht"}), ElementsAre("hallo { general [ gruß ] }"));
  EXPECT_THAT([&] { rows_of("a.csv", table); }, refuses<Error>("Satz, Absicht", "--text-column"));
  EXPECT_THAT([&] { rows_of("a.csv", table, {"Satz"}); }, refuses<Error>("--intent-column"));
}

TEST_F(Columnar, ClincHasSplitsAndOutOfScopeRows) {
  const std::string data = R"({"oos_val": [["eh", "oos"]], "val": [["hi", "greet"]],
      "train": [["yo", "greet"], ["broken"]], "oos_train": []})";
  EXPECT_THAT(rows_of("a.json", data, {}, Split::dev),
              ElementsAre("eh { }", "hi { general [ greet ] }"));
  EXPECT_THAT(corpus.problems.front().place, testing::EndsWith(":2"));
}

}  // namespace
}  // namespace espalier::test
