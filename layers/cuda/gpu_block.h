#pragma once

#include <cuda_runtime_api.h>

#include "layers/cuda/block.h"

// Only for nvcc.
namespace espalier::cuda {

/// A block of a real GPU, as block.h describes it.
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

/// With so many blocks on a multiprocessor, a thread may have 80 registers, and none spills.
inline constexpr int resident_blocks = 6;

template <typename Kernel>
__global__ void __launch_bounds__(block_size, resident_blocks)
    run_kernel(const __grid_constant__ Kernel kernel) {
  GpuBlock block;
  kernel.run(block);
}

template <typename Kernel>
cudaError_t launch_on_gpu(const Kernel& kernel, cudaStream_t stream) {
  // The runtime keeps a thread's last error, even one that was dealt with, such as a full device.
  cudaGetLastError();
  run_kernel<<<kernel.blocks(), block_size, 0, stream>>>(kernel);
  return cudaGetLastError();
}

}  // namespace espalier::cuda
