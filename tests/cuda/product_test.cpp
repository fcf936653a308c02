// The kernels' matrix product against libtorch's on the CPU.

#include "cuda/accelerators.h"
#include "decoder/cuda/accelerator.h"
#include "decoder/cuda/device_memory.h"

namespace espalier::test {
namespace {

class TileProduct : public OnAccelerator {
 protected:
  void compare(int rows, int inputs, int outputs, bool bf16) const {
    const auto rounded = [&](const torch::Tensor& x) {
      return x.to(bf16 ? torch::kBFloat16 : torch::kFloat).to(torch::kFloat);
    };
    const auto x = torch::randn({rows, inputs});
    const auto weight = torch::randn({outputs, inputs});
    const auto bias = torch::randn({outputs});
    const auto out = torch::empty({rows, outputs}, accelerator->device());
    cuda::DeviceMemory memory(accelerator->device(), bf16);
    accelerator->launch(cuda::ProductKernel{memory.linear({{weight, bias}}), memory.rows(x), rows,
                                            memory.rows(out)});
    EXPECT_TRUE(out.cpu().allclose(torch::linear(rounded(x), rounded(weight), bias), 1e-4, 1e-4))
        << rows << " x " << inputs << " x " << outputs << (bf16 ? " in bf16" : "");
  }
};

TEST_P(TileProduct, IsLibtorchsAtEverySizeAndRoundsOnlyItsFactors) {
  torch::manual_seed(1);
  for (const int rows : {1, 9, 17, 64, 131}) {
    for (const int inputs : {1, 6, 16, 36, 128}) {
      for (const int outputs : {1, 11, 16, 83}) {
        compare(rows, inputs, outputs, /*bf16=*/false);
        compare(rows, inputs, outputs, accelerator->multiplies_bf16());
      }
    }
  }
}

TEST_P(TileProduct, ServesEveryWarpWithoutARace) {
  compare(20, 20, 70, accelerator->multiplies_bf16());
}

INSTANTIATE_TEST_SUITE_P(On, TileProduct, testing::Values("host", "mock", "gpu"),
                         OnAccelerator::name);

}  // namespace
}  // namespace espalier::test
