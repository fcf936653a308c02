#include <gtest/gtest.h>

#include "fuzz/readers.h"
#include "io/file.h"
#include "support/files.h"

namespace espalier::test {
namespace {

TEST(FuzzCases, AreEachReadOrRefusedSoundly) {
  for (const auto& [name, reader] : {std::pair("ontology", fuzz_ontology),
                                     {"brackets", fuzz_brackets},
                                     {"data", fuzz_data},
                                     {"model", fuzz_model}}) {
    for (const auto& entry :
         std::filesystem::directory_iterator(source_file("tests/fuzz/cases/") + name)) {
      EXPECT_NO_THROW(reader(read_file(entry.path()))) << entry.path();
    }
  }
}

}  // namespace
}  // namespace espalier::test
