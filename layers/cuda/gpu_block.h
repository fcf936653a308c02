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

  __device__ Quad load(const Quad* weights) const {
    const float4 all = __ldg(reinterpret_cast<const float4*>(weights));
    return {{all.x, all.y, all.z, all.w}};
  }

  __device__ Bf16Quad load(const Bf16Quad* weights) const {
    const uint2 all = __ldg(reinterpret_cast<const uint2*>(weights));
    return {{all.x, all.y}};
  }

  /// The instruction gives a lane the inputs 2 m, 2 m + 1, 2 m + 8 and 2 m + 9 of both factors. A
  /// sum does not depend on which inputs those are, so they may as well be neighbours.
  __device__ void multiply_add([[maybe_unused]] Quad& sums, [[maybe_unused]] Quad upper,
                               [[maybe_unused]] Quad lower,
                               [[maybe_unused]] Bf16Quad weights) const {
#if __CUDA_ARCH__ >= 800
    const auto pair = [](const Quad& quad, int first) {
      unsigned both = 0;
      asm("cvt.rn.bf16x2.f32 %0, %1, %2;"
          : "=r"(both)
          : "f"(quad.at[first + 1]), "f"(quad.at[first]));
      return both;
    };
    asm volatile(
        "mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32"
        " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : "+f"(sums.at[0]), "+f"(sums.at[1]), "+f"(sums.at[2]), "+f"(sums.at[3])
        : "r"(pair(upper, 0)), "r"(pair(lower, 0)), "r"(pair(upper, 2)), "r"(pair(lower, 2)),
          "r"(weights.pairs[0]), "r"(weights.pairs[1]));
#else
    __trap();  // Such a card is never given weights in bf16.
#endif
  }
};

/// With so many blocks on a multiprocessor, a thread may have 255 registers, and none spills.
inline constexpr int resident_blocks = 2;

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
