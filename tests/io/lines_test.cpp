#include "io/lines.h"

#include "io/json_rows.h"
#include "io/unicode.h"
#include "support/errors.h"
#include "support/files.h"

namespace espalier::test {
namespace {

std::vector<Line> read_all(const std::string& bytes, std::size_t limit = 100) {
  const Folder folder;
  std::vector<Line> lines;
  for (LineReader reader(folder.write("lines", bytes), limit); const auto line = reader.next();) {
    lines.push_back(*line);
    EXPECT_TRUE(reader.ready() || limit < bytes.size());  // Looking ahead must lose nothing.
  }
  return lines;
}

std::vector<std::string> texts_of(const std::string& bytes) {
  std::vector<std::string> texts;
  std::ranges::transform(read_all(bytes), std::back_inserter(texts), &Line::text);
  return texts;
}

TEST(Trim, TakesAnyWhiteSpaceFromBothEndsAndNothingElse) {
  EXPECT_EQ(trim("\u3000 a\u00A0é\t\u2003"), "a\u00A0é");
  EXPECT_EQ(trim(" \u00A0\n"), "");
  EXPECT_EQ(trim("a \x85"), "a \x85");
}

TEST(JsonRows, KeepsTheOrderOfRowsThatFollowAnUnclosedLine) {
  const Folder folder;
  LineReader lines(folder.write("rows", "[1,\n[[2],[3]]\n[4]\n"), 100);
  std::vector<std::string> texts;
  for (JsonRows rows(lines, JsonRows::Arrays::are_rows); const auto row = rows.next();) {
    texts.push_back(row->text);
  }
  EXPECT_THAT(texts, testing::ElementsAre("[1,", "[2]", "[3]", "[4]"));
}

TEST(LineReader, ReadsEverySystemsLineEndings) {
  EXPECT_THAT(texts_of("\uFEFFone\r\n\r\nthree"), testing::ElementsAre("one", "", "three"));
  EXPECT_THAT(texts_of("one\n\nthree\n"), testing::ElementsAre("one", "", "three"));
  EXPECT_THAT(texts_of("one\r\rthree\r"), testing::ElementsAre("one", "", "three"));
  EXPECT_THAT(texts_of("o\rne\ntwo"), testing::ElementsAre("o\rne", "two"));
  EXPECT_THAT(texts_of("one\r\r\ntwo\r\r\n"), testing::ElementsAre("one", "two"));
  EXPECT_THAT(texts_of("a\rb\nc\rd\r"), testing::ElementsAre("a", "b\nc", "d"));
  EXPECT_THAT(texts_of(""), testing::IsEmpty());
}

TEST(LineReader, JoinsLinesAcrossItsBlocks) {
  const std::string line(150'000, 'x');
  const std::vector<Line> lines = read_all(line + "\n" + line + "y", 200'000);
  ASSERT_EQ(lines.size(), 2);
  EXPECT_EQ(lines[0].text, line);
  EXPECT_EQ(lines[1].text, line + "y");
}

TEST(LineReader, RefusesOnlyTheLineThatIsPastTheLimit) {
  const std::vector<Line> lines =
      read_all("\uFEFF12345\r\n123456\n" + std::string(300'000, 'x') + "\nlast", 5);
  ASSERT_EQ(lines.size(), 4);
  EXPECT_NO_THROW(lines[0].check());
  EXPECT_THAT([&] { lines[1].check(); }, refuses<InputError>("limit of 5 bytes"));
  EXPECT_THAT([&] { lines[2].check(); }, refuses<InputError>("limit of 5 bytes"));
  EXPECT_EQ(lines[3].text, "last");
  EXPECT_EQ(lines[3].number, 4);
}

}  // namespace
}  // namespace espalier::test
