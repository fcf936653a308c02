#include "cuda/accelerators.h"

#include "cuda/host_run.h"
#include "cuda/mock_device.h"

namespace espalier::test {
namespace {

class HostAccelerator final : public cuda::Accelerator {
 public:
  HostAccelerator() : Accelerator(c10::kCPU) {}

  void launch(const cuda::ParsingKernel& kernel) const override { run_on_host(kernel); }
};

}  // namespace

void OnAccelerator::SetUp() {
  static const HostAccelerator host;
  if (GetParam() == "host") {
    accelerator = &host;
  } else if (GetParam() == "mock") {
    accelerator = &mock_accelerator();
  } else if (accelerator = cuda::gpu().accelerator; accelerator == nullptr) {
    GTEST_SKIP() << cuda::gpu().description;
  }
}

}  // namespace espalier::test
