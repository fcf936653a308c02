#include "decoder/gpu.h"

#include <ATen/Context.h>
#include <c10/cuda/CUDACachingAllocator.h>
#include <c10/cuda/CUDAException.h>
#include <c10/cuda/CUDAFunctions.h>
#include <fmt/format.h>
#include <atomic>
#include <chrono>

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
  explicit CudaAccelerator(bool multiplies_bf16)
      : Accelerator({c10::kCUDA, 0}), multiplies_bf16_(multiplies_bf16) {
    lstm_launcher(c10::kCUDA) = queue;
  }

  void launch(const ParsingKernel& kernel) const override { queue(kernel); }

  bool multiplies_bf16() const override { return multiplies_bf16_; }

  void empty_cache() const override { c10::cuda::CUDACachingAllocator::emptyCache(); }

  /// Each stream keeps its own blocks, and batches differ in size, so the reserve would only grow.
  void trim_cache() const override {
    constexpr std::int64_t most_reserved = std::int64_t{1792} << 20;
    const auto stats = c10::cuda::CUDACachingAllocator::getDeviceStats(device().index());
    const std::int64_t reserved = stats.reserved_bytes.front().current;
    if (reserved <= most_reserved || reserved <= 2 * stats.allocated_bytes.front().current) {
      return;
    }
    // It stalls every lane, and the program's other use of libtorch may fill the cache again.
    const auto now = std::chrono::steady_clock::now();
    if (now - last_trim_.load() > std::chrono::seconds(1)) {
      last_trim_ = now;
      empty_cache();
    }
  }

 private:
  bool multiplies_bf16_;
  mutable std::atomic<std::chrono::steady_clock::time_point> last_trim_;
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
  return {new CudaAccelerator(properties.major >= 8), name};
} catch (const c10::Error& error) {
  return {nullptr, fmt::format("CUDA did not start: {}", error.what_without_backtrace())};
}

}  // namespace

extern "C" const TorchGpu espalier_torch_gpu = {find_gpu};

}  // namespace espalier::cuda
