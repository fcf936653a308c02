#include "decoder/cuda/kernel.h"

#include "decoder/cuda/step.h"

namespace espalier::cuda {
namespace {

/// A block of a real GPU, as step.h describes it.
struct GpuBlock {
  __device__ int index() const { return static_cast<int>(blockIdx.x); }
  __device__ int thread() const { return static_cast<int>(threadIdx.x); }
  __device__ void sync() const { __syncthreads(); }

  template <typename T>
  __device__ T shuffle_xor(T value, int mask) const {
    constexpr unsigned all_lanes = 0xffffffff;
    static_assert(sizeof(T) % sizeof(unsigned) == 0);
    unsigned words[sizeof(T) / sizeof(unsigned)];
    memcpy(words, &value, sizeof(T));
    for (unsigned& word : words) {
      word = __shfl_xor_sync(all_lanes, word, mask);
    }
    memcpy(&value, words, sizeof(T));
    return value;
  }

  /// As bytes, because a __shared__ variable can have no initialisers.
  template <typename T>
  __device__ T& shared() const {
    alignas(T) __shared__ unsigned char bytes[sizeof(T)];
    return *reinterpret_cast<T*>(bytes);
  }
};

/// With this many on each of an H100's 132 multiprocessors, a full batch runs all at once.
constexpr int resident_blocks = 8;

__global__ void __launch_bounds__(block_size, resident_blocks) step(const StepArguments arguments) {
  GpuBlock block;
  Step(block, arguments).run();
}

}  // namespace

cudaError_t probe_kernel() {
  cudaFuncAttributes attributes;
  return cudaFuncGetAttributes(&attributes, step);
}

cudaError_t launch_kernel(const StepArguments& arguments, cudaStream_t stream) {
  // The runtime keeps a thread's last error, even one that was dealt with, such as a full device.
  cudaGetLastError();
  step<<<arguments.utterances, block_size, 0, stream>>>(arguments);
  return cudaGetLastError();
}

}  // namespace espalier::cuda
