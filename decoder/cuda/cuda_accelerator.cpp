#include "decoder/gpu.h"

#include <ATen/Context.h>
#include <ATen/cuda/CUDAGraph.h>
#include <c10/cuda/CUDACachingAllocator.h>
#include <c10/cuda/CUDAException.h>
#include <fmt/format.h>
#include <memory>

#include "decoder/cuda/accelerator.h"
#include "decoder/cuda/kernel.h"

namespace espalier::cuda {
namespace {

/// libtorch allows one capture at a time, and its graphs share state that it does not guard.
std::mutex graphs_mutex;

class Graph {
 public:
  explicit Graph(const std::function<void()>& work) {
    const std::scoped_lock lock(graphs_mutex);
    auto graph = std::make_unique<at::cuda::CUDAGraph>();
    // The other lanes go on meanwhile, which only this mode allows.
    graph->capture_begin({0, 0}, cudaStreamCaptureModeThreadLocal);
    try {
      work();
    } catch (...) {
      graph->capture_end();  // The stream is of no use until then.
      throw;
    }
    graph->capture_end();
    graph_ = std::move(graph);
  }

  ~Graph() {
    const std::scoped_lock lock(graphs_mutex);
    graph_.reset();
  }

  void replay() const {
    const std::scoped_lock lock(graphs_mutex);
    graph_->replay();
  }

 private:
  std::unique_ptr<at::cuda::CUDAGraph> graph_;
};

class CudaAccelerator final : public Accelerator {
 public:
  CudaAccelerator() : Accelerator({c10::kCUDA, 0}) {}

  void launch(const StepArguments& arguments) const override {
    C10_CUDA_CHECK(launch_kernel(arguments, c10::cuda::getCurrentCUDAStream()));
  }

  std::function<void()> record(const std::function<void()>& work) const override {
    return [graph = std::make_shared<Graph>(work)] { graph->replay(); };
  }

  void empty_cache() const override {
    const std::scoped_lock no_capture(graphs_mutex);
    c10::cuda::CUDACachingAllocator::emptyCache();
  }
};

Gpu find_gpu() {
  int driver = 0;
  if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0) {
    return {nullptr, "no NVIDIA driver is installed"};
  }
  cudaDeviceProp properties{};
  if (const cudaError_t error = cudaGetDeviceProperties(&properties, 0); error != cudaSuccess) {
    return {nullptr, fmt::format("the driver, which is for CUDA {}.{}, offers no GPU: {}",
                                 driver / 1000, driver % 1000 / 10, cudaGetErrorString(error))};
  }
  const std::string name = static_cast<const char*>(properties.name);
  if (const cudaError_t error = probe_kernel(); error != cudaSuccess) {
    return {nullptr, fmt::format("the {} cannot run this build's kernels: {}", name,
                                 cudaGetErrorString(error))};
  }
  at::globalContext().lazyInitDevice(c10::kCUDA);
  // Never destroyed: by then the runtime that its threads use may have gone.
  return {new CudaAccelerator, name};
}

}  // namespace

extern "C" const TorchGpu espalier_torch_gpu = {find_gpu};

}  // namespace espalier::cuda
