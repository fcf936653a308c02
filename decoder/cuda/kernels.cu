#include "decoder/cuda/kernels.h"

#include "layers/cuda/gpu_block.h"

namespace espalier::cuda {

cudaError_t probe_kernels() {
  cudaFuncAttributes attributes;
  return cudaFuncGetAttributes(&attributes, run_kernel<LstmKernel>);
}

cudaError_t launch_kernel(const SearchKernel<DeviceDecoder>& kernel, cudaStream_t stream) {
  return launch_on_gpu(kernel, stream);
}

cudaError_t launch_kernel(const LstmKernel& kernel, cudaStream_t stream) {
  return launch_on_gpu(kernel, stream);
}

}  // namespace espalier::cuda
