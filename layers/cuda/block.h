#pragma once

#include <cstdint>

#ifdef __CUDACC__
#define ESPALIER_DEVICE __device__
#define ESPALIER_UNROLL _Pragma("unroll 16")
#else
#define ESPALIER_DEVICE
#define ESPALIER_UNROLL
#endif

// Each kernel is the work of one block of threads. It knows the hardware only as a `Block`, so the
// tests run the same source on the host.
//
//     int index()                  which block
//     int thread()                 from 0 to block_size - 1
//     void sync()                  a barrier for the whole block, which orders its memory
//     T shuffle_xor(T, int mask)   swaps with lane ^ mask of the warp, and orders no memory
//     T& shared<T>()               the block's shared memory, uninitialised
namespace espalier::cuda {

inline constexpr int warp_size = 32;
inline constexpr int block_size = 4 * warp_size;

/// Shares the numbers below `count` among the block's threads, and waits for them all.
template <typename Block, typename Work>
ESPALIER_DEVICE void share_out(Block& block, int count, const Work& work) {
  for (int at = block.thread(); at < count; at += block_size) {
    work(at);
  }
  block.sync();
}

/// Gives every lane of the warp the combination of all their values.
template <typename Block, typename T, typename Combine>
ESPALIER_DEVICE T across_warp(Block& block, T value, const Combine& combine) {
  for (int distance = warp_size / 2; distance > 0; distance /= 2) {
    value = combine(value, block.shuffle_xor(value, distance));
  }
  return value;
}

/// Gives every lane of the warp the sum of `term(first)` to `term(past - 1)`.
template <typename Block, typename Term>
ESPALIER_DEVICE float warp_sum(Block& block, int first, int past, const Term& term) {
  float sum = 0;
  for (int at = first + (block.thread() % warp_size); at < past; at += warp_size) {
    sum += term(at);
  }
  return across_warp(block, sum, [](float a, float b) { return a + b; });
}

/// Of `x` [size] and a column of a matrix whose rows are `stride` apart. Threads that take
/// neighbouring columns read neighbouring memory.
template <typename Number>
ESPALIER_DEVICE float dot(const float* x, const Number* column, int size, int stride) {
  float sum = 0;
  ESPALIER_UNROLL
  for (int at = 0; at < size; ++at, column += stride) {
    sum += x[at] * static_cast<float>(*column);
  }
  return sum;
}

}  // namespace espalier::cuda
