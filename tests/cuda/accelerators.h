#pragma once

#include <gtest/gtest.h>
#include <string>

#include "decoder/gpu.h"

namespace espalier::test {

/// A test of the device path. Its parameter says where that runs:
///
///     host   CPU tensors, and the kernel's source on the host
///     mock   the device of mock_device.h, and the kernel as on `host`
///     gpu    a real GPU; without one, the test is skipped
class OnAccelerator : public testing::TestWithParam<std::string> {
 public:
  static std::string name(const testing::TestParamInfo<std::string>& info) { return info.param; }

 protected:
  void SetUp() override;

  const cuda::Accelerator* accelerator = nullptr;
};

}  // namespace espalier::test
