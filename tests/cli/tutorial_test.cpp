#include <gmock/gmock.h>
#include <re2/re2.h>

#include "io/file.h"
#include "support/files.h"
#include "support/program.h"

namespace espalier::test {
namespace {

/// Confidences and scores differ a little between CPUs.
std::string without_decimals(std::string text) {
  RE2::GlobalReplace(&text, R"( *\(?\d+\.\d+\)?)", "");
  return text;
}

/// A block of `sh` is run. A block of `text` after it is how its output must end.
TEST(Tutorial, WorksAsItIsWritten) {
  // One thread, since two that wait for each other beside another test take many times as long.
  const std::string preamble = R"sh(set -e
      espalier() { "$espalier" "$@" $([[ $1 != train ]] || echo --threads 1); }
  )sh";
  const Folder folder;
  const std::string page = read_file(source_file("docs/tutorial.md"));
  std::string_view rest = page;
  std::string output;
  int compared = 0;
  for (std::string kind, block;
       RE2::FindAndConsume(&rest, "(?sm)^```(sh|text)\n(.*?)^```$", &kind, &block);) {
    if (kind == "text") {
      EXPECT_THAT(without_decimals(output), testing::EndsWith(without_decimals(block)));
      ++compared;
      continue;
    }
    const Finished run = shell(folder.path(), preamble + block);
    ASSERT_EQ(run.status, 0) << block << run.err;
    output = run.out;
  }
  EXPECT_EQ(compared, 2);
}

}  // namespace
}  // namespace espalier::test
