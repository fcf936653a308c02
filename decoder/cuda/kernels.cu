#include "decoder/cuda/kernels.h"

#include "layers/cuda/gpu_block.h"

namespace espalier::cuda {

cudaError_t probe_kernels() {
  cudaFuncAttributes attributes;
  return cudaFuncGetAttributes(&attributes, run_kernel<LstmKernel>);
}

cudaError_t launch_kernel(const ParsingKernel& kernel, cudaStream_t stream) {
  return std::visit([&](const auto& any) { return launch_on_gpu(any, stream); }, kernel);
}

cudaError_t launch_kernel(const LstmKernel& kernel, cudaStream_t stream) {
  return launch_on_gpu(kernel, stream);
}

}  // namespace espalier::cuda
