#include "decoder/gpu.h"

#include <ATen/Context.h>
#include <c10/cuda/CUDACachingAllocator.h>
#include <c10/cuda/CUDAException.h>
#include <c10/cuda/CUDAFunctions.h>
#include <fmt/format.h>

#include "decoder/cuda/accelerator.h"
#include "decoder/cuda/kernels.h"
#include "layers/cuda/device_lstm.h"

namespace espalier::cuda {
namespace {

template <typename Kernel>
void queue(const Kernel& kernel) {
  C10_CUDA_CHECK(launch_kernel(kernel, c10::cuda::getCurrentCUDAStream()));
}

class CudaAccelerator final : public Accelerator {
 public:
  CudaAccelerator() : Accelerator({c10::kCUDA, 0}) { lstm_launcher(c10::kCUDA) = queue; }

  void launch(const SearchKernel<DeviceDecoder>& kernel) const override { queue(kernel); }

  void empty_cache() const override { c10::cuda::CUDACachingAllocator::emptyCache(); }
};

Gpu find_gpu() try {
  int driver = 0;
  if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0) {
    return {nullptr, "no NVIDIA driver is installed"};
  }
  cudaDeviceProp properties{};
  if (const cudaError_t error = cudaGetDeviceProperties(&properties, 0); error != cudaSuccess) {
    return {nullptr, fmt::format("the driver, which is for CUDA {}.{}, offers no GPU: {}",
                                 driver / 1000, driver % 1000 / 10, cudaGetErrorString(error))};
  }
  // By default a thread spins while it waits for the GPU, on a core that tokenising could use. A
  // program that started CUDA itself keeps its own choice.
  if (!c10::cuda::hasPrimaryContext(0)) {
    C10_CUDA_CHECK(cudaInitDevice(0, cudaDeviceScheduleBlockingSync, cudaInitDeviceFlagsAreValid));
  }
  const std::string name = static_cast<const char*>(properties.name);
  if (const cudaError_t error = probe_kernels(); error != cudaSuccess) {
    return {nullptr, fmt::format("the {} cannot run this build's kernels: {}", name,
                                 cudaGetErrorString(error))};
  }
  at::globalContext().lazyInitDevice(c10::kCUDA);
  // Never destroyed: by then the runtime that its threads use may have gone.
  return {new CudaAccelerator, name};
} catch (const c10::Error& error) {
  return {nullptr, fmt::format("CUDA did not start: {}", error.what_without_backtrace())};
}

}  // namespace

extern "C" const TorchGpu espalier_torch_gpu = {find_gpu};

}  // namespace espalier::cuda
