#include "engine/stream/input_rows.h"

#include "support/errors.h"
#include "support/files.h"

namespace espalier::test {
namespace {

using testing::ElementsAre;

std::vector<InputRow> read(const std::string& name, const std::string& bytes,
                           std::optional<std::string> column = std::nullopt) {
  const Folder folder;
  return InputReader({folder.write(name, bytes)}, {.column = std::move(column)}).next(100);
}

/// For a row that failed, its line and its code.
std::vector<std::string> inputs_of(const std::vector<InputRow>& rows) {
  std::vector<std::string> inputs;
  std::ranges::transform(rows, std::back_inserter(inputs), [](const InputRow& row) {
    return row.error ? std::to_string(row.line) + ' ' + row.error->code() : row.request.text;
  });
  return inputs;
}

TEST(Tables, ReadAlikeAsEachSpreadsheetSavesThem) {
  for (const auto& [name, bytes] : std::vector<std::pair<std::string, std::string>>{
           {"a.csv", "id,text\n1,\"say \"\"hi\"\", then\nstop\"\n\n2,a 5\" screen\n"},
           {"a.CSV",
            "\uFEFFsep=;\r\nid; Text \r\n1;\"say \"\"hi\"\", then\r\nstop\"\r\n;\r\n2;\"a 5\"\" "
            "screen\""},
           {"a.txt",
            "A title\t\nid\tTEXT\t\n1\t\"say \"\"hi\"\", then\nstop\"\t\n\t\t\n2\ta 5\" "
            "screen\t\n"},
           {"a", "\n\"id\", \"text\"\n1, \"say \"\"hi\"\", then\nstop\"\n,\n2,a 5\" screen\n"}}) {
    std::vector<std::string> inputs = inputs_of(read(name, bytes, "text"));
    inputs.erase(inputs.begin(), std::ranges::find_if_not(inputs, &std::string::empty));
    EXPECT_THAT(inputs, ElementsAre("say \"hi\", then\nstop", "", "a 5\" screen")) << name;
  }
}

TEST(Tables, KeepEveryCellAsText) {
  EXPECT_EQ(read("a.csv", "id,input,id,\n007,hi,=1+1,x").at(0).fields,
            (Json{{"id", "007"}, {"input", "hi"}, {"id (3)", "=1+1"}, {"column 4", "x"}}));
  EXPECT_THAT(inputs_of(read("a.csv", "input\nyes, please\n\"no, thanks\"")),
              ElementsAre("yes, please", "no, thanks"));
  EXPECT_THAT(inputs_of(read("a.tsv", "id\tinput\n1\t\"a\" song\n2\t\"b\n3\tc")),
              ElementsAre("\"a\" song", "\"b", "c"));
}

TEST(Tables, StrayQuotesBetweenTabsJoinNoRows) {
  EXPECT_THAT(inputs_of(read("a.tsv", "id\tinput\n1\t\"a\n2\tb\n3\t12\"")),
              ElementsAre("\"a", "b", "12\""));
}

TEST(Tables, NoRowIsTakenForTheHeader) {
  for (const char* bytes : {"text,kind\nplay,Input\nstop,Output", "text\nplay\ninput\nstop"}) {
    EXPECT_THAT([&] { read("a.csv", bytes); }, refuses<Error>("has no column"));
  }
}

TEST(Tables, ABadRowFailsAlone) {
  EXPECT_THAT(
      inputs_of(read("a.csv", "id,input\n1,yes, please\n2\n3,\"open\n4,fine\n5,\xFF\n6,\"last\"")),
      ElementsAre("2 invalid_row", "3 invalid_row", "4 invalid_row", "fine", "6 invalid_utf8",
                  "last"));
}

TEST(Tables, AColumnThatIsMissingOrTwiceThereIsRefused) {
  EXPECT_THAT([] { read("a.csv", "id;query\n1;hi"); }, refuses<Error>("id, query", "--column"));
  EXPECT_THAT([] { read("a.csv", "id,query\n1,hi", "qeury"); },
              refuses<Error>("did you mean \"query\""));
  EXPECT_THAT([] { read("a.csv", "input,Input\na,b"); }, refuses<Error>("a.csv:1: 2 columns"));
}

TEST(InputRows, AJsonArrayReadsAsJsonLinesDo) {
  for (const char* bytes : {R"([{"input": "a", "id": 1}, {"input": "b"}])",
                            "[\n {\n  \"input\": \"a\",\n  \"id\": 1\n },\n \"b\"\n]",
                            "{\"input\": \"a\",\n \"id\": 1}\n{\"input\": \"b\"}"}) {
    const std::vector<InputRow> rows = read("a", bytes);
    EXPECT_THAT(inputs_of(rows), ElementsAre("a", "b"));
    EXPECT_EQ(rows.at(0).fields["id"], 1);
  }
  EXPECT_THAT(inputs_of(read("a.json", "[\"a\",\n7]")), ElementsAre("a", "2 invalid_record"));
  EXPECT_THAT(inputs_of(read("a", R"({"utt": "a"})", "utt")), ElementsAre("a"));
  EXPECT_THAT(inputs_of(read("a", "[\"music\"] play")), ElementsAre("[\"music\"] play"));
}

TEST(InputRows, NoLineOfUtf16PassesAsText) {
  EXPECT_THAT(inputs_of(read("a.txt", std::string("\xFF\xFEh\0\n\0i\0", 8))),
              ElementsAre("1 invalid_utf8", "2 invalid_utf8"));
}

}  // namespace
}  // namespace espalier::test
