// tests/model/stored_files_test.cpp resumes a checkpoint that the first release wrote.

#include "training/fingerprint.h"

#include <gtest/gtest.h>

#include "support/files.h"

namespace espalier::test {
namespace {

class Fingerprint : public testing::TestWithParam<std::string> {
 protected:
  /// Of the run that made a stored model, with one option at `value` where the default is "0".
  std::string with_option(const std::string& name, const std::string& value) const {
    ModelInfo changed = info;
    changed.options.values[name] = value;
    return run_fingerprint(changed, {{{name, "0"}}}, {});
  }

  ModelInfo info = ModelInfo::read(
      TensorFile::load(source_file("tests/stored/1/" + GetParam() + ".safetensors")));
  std::string released = run_fingerprint(info, info.options, {});
};

TEST_P(Fingerprint, IgnoresANewOptionOnlyWhileItHasItsDefault) {
  EXPECT_EQ(with_option("brand_new", "0"), released);
  EXPECT_NE(with_option("brand_new", "1"), released);
}

TEST_P(Fingerprint, CountsEveryReleasedOptionEvenAtItsDefault) {
  EXPECT_EQ(run_fingerprint(info, {}, {}), released);
  EXPECT_NE(with_option("clip", "0"), released);
}

INSTANTIATE_TEST_SUITE_P(Format1, Fingerprint, testing::Values("birgat", "relanet", "slclf"));

}  // namespace
}  // namespace espalier::test
