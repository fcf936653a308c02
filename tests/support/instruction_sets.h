#pragma once

#include <gtest/gtest.h>
#include <algorithm>
#include <string>

#include "kernels/instruction_sets.h"

namespace espalier::test {

/// Holds the kernels to one instruction set while it lives.
class ForcedInstructionSet {
 public:
  explicit ForcedInstructionSet(const std::string& name) { cpu::use_instruction_set(name); }
  ~ForcedInstructionSet() { cpu::use_instruction_set(before_); }  // NOLINT(*-exception-escape)

 private:
  std::string before_ = cpu::instruction_set();
};

/// A parameter as the name of a test.
inline std::string identifier(const testing::TestParamInfo<std::string>& info) {
  std::string name = info.param;
  std::ranges::replace(name, '-', '_');
  return name;
}

}  // namespace espalier::test
