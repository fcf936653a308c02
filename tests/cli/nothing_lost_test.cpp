// What `parse` keeps of its input, and of the file that it replaces.

#include <gmock/gmock.h>
#include <re2/re2.h>

#include "support/files.h"
#include "support/program.h"

namespace espalier::test {
namespace {

using testing::HasSubstr;

TEST(NothingLost, ACallersFieldThatHasTheNameOfOneOfOursGainsItsNumber) {
  const Finished once = espalier(
      {"parse", "--column", "query"},
      R"({"input": "raw", "query": "open the trunk", "confidence": 0.42, "alternatives": ["a"], "code": 1})"
      "\n"
      R"x({"code": "X1", "query": 7, "semantics": "mine", "semantics (3)": 1})x");
  const std::vector<Json> records = once.records();
  EXPECT_EQ(records.at(0)["input (1)"], "raw");
  EXPECT_EQ(records[0]["confidence (3)"], 0.42);
  EXPECT_EQ(records[0]["alternatives (4)"], Json::array({"a"}));
  EXPECT_EQ(records[0]["code"], 1);
  EXPECT_EQ(records.at(1)["code (1)"], "X1");
  EXPECT_EQ(records[1]["semantics (3) (3)"], "mine");
  EXPECT_EQ(records[1]["code"], "invalid_record");
  EXPECT_EQ(espalier({"parse", "--column", "query"}, once.lines()[0]).lines(),
            std::vector{once.lines()[0]});
}

TEST(NothingLost, ACallersOwnErrorIsNotTakenForAnEarlierOneOfOurs) {
  const Json record =
      espalier({"parse"}, R"({"input": "stop", "line": 3, "code": "E1", "error": "asr"})")
          .records()
          .at(0);
  EXPECT_EQ(record["code"], "E1");
}

TEST(NothingLost, JsonOrATableOnAPipeIsNeverTakenForSentencesInSilence) {
  for (const char* json : {R"({"text": "play jazz"})", "[\n {\"text\": \"play jazz\"}\n]"}) {
    const Finished done = espalier({"parse"}, json);
    EXPECT_EQ(done.status, 1);
    EXPECT_THAT(done.err, HasSubstr(R"(the key "input" is missing; found text)"));
  }
  for (const char* table : {"id,input\n1,play jazz", "1\tplay jazz", "text;label",
                            "user_id,transcript", "\"a\",\"play jazz\""}) {
    EXPECT_THAT(espalier({"parse"}, table).err, HasSubstr("<stdin>:1: this looks like a table"))
        << table;
    EXPECT_EQ(espalier({"parse", "--input-format", "text"}, table).err, "");
  }
  EXPECT_THAT(espalier({"parse"}, "stop\n{\"input\": \"stop\"}").err,
              HasSubstr(":2: this looks like JSON"));
  for (const char* sentence :
       {"text Ann, then play jazz", "{sighs} play jazz", "[music] stop", "10,000 steps"}) {
    EXPECT_EQ(espalier({"parse"}, sentence).err, "") << sentence;
  }
}

TEST(NothingLost, TwoStrayQuotesDoNotJoinRowsInSilence) {
  std::string table = "id\tinput\tnote\n1\t\"play Help\n2\topen the trunk\n3\tplay the 12\"\tx\n";
  for (const char delimiter : {'\t', ','}) {
    std::ranges::replace(table, '\t', delimiter);
    EXPECT_THAT(espalier({"parse", "--column", "input"}, table).err,
                HasSubstr("runs on to line 4"));
  }
  EXPECT_EQ(espalier({"parse", "--column", "input"}, "id,input\n1,\"play\nHelp\"\n").err, "");
}

TEST(NothingLost, AnAccentThatStandsAloneStaysInAPatternsValue) {
  const Folder folder;
  const std::string ontology = folder.write(
      "any.onto",
      R"(domain messaging { intent "send message" { recipient: span "content exact": /.+/ } })");
  const Finished parsed = espalier({"parse", "--ontology", ontology, "--format", "brackets"},
                                   "text Bob that I don´t know\ntext Bob that ´\n");
  EXPECT_THAT(parsed.out, HasSubstr("= I don´t know )"));
  EXPECT_EQ(espalier({"validate", "--ontology", ontology}, parsed.out).status, 0);
}

TEST(NothingLost, AnOutputKeepsItsModeAndItsLinks) {
  const Folder folder;
  EXPECT_EQ(shell(folder.path(), R"(
    umask 077
    touch old && chmod 664 old && ln -s old link && ln -s new dangling
    $espalier parse --text stop -o link && $espalier parse --text stop -o dangling
    stat -c '%a %F' old link dangling && cmp old new && grep -c stop new)")
                .out,
            "664 regular file\n777 symbolic link\n777 symbolic link\n1\n");
}

TEST(NothingLost, AFailedWriteEndsTheRunThoughItsInputStaysOpen) {
  const Folder folder;
  const Finished done = shell(folder.path(), R"(
    mkfifo lines && exec 3<>lines && echo stop >&3
    $espalier parse <lines >/dev/full)");
  EXPECT_EQ(done.status, 2);
  EXPECT_THAT(done.err, HasSubstr("No space left"));
}

TEST(NothingLost, PluginsPartsEachDefaultFromItsHelp) {
  for (const std::string& line : espalier({"plugins"}).lines()) {
    std::string help;
    if (RE2::FullMatch(line, R"(  \w+=\S*(.*))", &help)) {
      EXPECT_FALSE(RE2::PartialMatch(line, R"(=[\d.e-]*\d[a-z]{2})")) << line;
      EXPECT_THAT(help, testing::StartsWith(" "));
    }
  }
}

}  // namespace
}  // namespace espalier::test
