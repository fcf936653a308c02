// What `eval` shows, and the bundled models by name.

#include <gmock/gmock.h>

#include "io/file.h"
#include "support/files.h"
#include "support/program.h"

namespace espalier::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

std::string row(const std::string& intent, const std::string& value) {
  const Json slots = Json::array({{{"name", "<b>"}, {"value", value}}});
  const Json intents = Json::array({{{"intent", intent}, {"slots", slots}}});
  return print_json({{"input", "<script>a & b\x1b[2J"},
                     {"semantics", Json::array({{{"domain", "<u>"}, {"intents", intents}}})}});
}

TEST(Report, MarksWhatDiffersAndKeepsUsersTextAsText) {
  const Folder folder;
  const Finished run = espalier({"eval", folder.write("<i>.jsonl", row("<s>", "a")),
                                 "--predictions", "-", "--report", folder / "report.html"},
                                row("<s>", "b"));
  ASSERT_EQ(run.status, 0) << run.err;
  const std::string page = read_file(folder / "report.html");
  EXPECT_THAT(page, AllOf(HasSubstr("<q>&#60;script&#62;a &#38; b"),
                          HasSubstr("<mark>&#60;b&#62; = a</mark>"),
                          HasSubstr("<mark>&#60;b&#62; = b</mark>"), HasSubstr("<li>&#60;s&#62;")));
  for (const char* markup : {"<script", "<u>", "<s>", "<i>", "\x1b", "src=", "href="}) {
    EXPECT_THAT(page, Not(HasSubstr(markup)));
  }
}

TEST(Report, ReplacesNeitherAnInputNorTheErrors) {
  const Folder folder;
  const std::string gold = folder.write("gold.jsonl", row("i", "a"));
  EXPECT_THAT(espalier({"eval", gold, "--report", gold}).err, HasSubstr("also an input"));
  EXPECT_THAT(espalier({"eval", gold, "--report", folder / "x", "--errors", folder / "x"}).err,
              HasSubstr("the same file"));
}

TEST(BundledModels, TheChineseOneIsFoundByNameAndPartsTwoRequests) {
  const Finished run = espalier(
      {"parse", "--model", "car-zh", "--format", "brackets", "--text", "打开空调然后关闭天窗"});
  EXPECT_THAT(run.out, testing::ContainsRegex("打开.*空调.*\\] \\[.*关闭.*天窗")) << run.err;
}

}  // namespace
}  // namespace espalier::test
