#include "cuda/ladder_model.h"
#include "layers/cuda/gpu_block.h"

namespace espalier::test {

bool launch_ladder(const cuda::SearchKernel<LadderModel>& kernel) {
  return cuda::launch_on_gpu(kernel, nullptr) == cudaSuccess;
}

}  // namespace espalier::test
